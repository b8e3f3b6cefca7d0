// The essay detector's view. The server words each result and marks the text, as for the report.

import { badge, h, reasons } from "../dom.js";

const TITLES = {
  "worth a conversation": "Talk with the writer about this",
  unclear: "Nothing can be concluded",
  incomplete: "A part could not be examined",
  "not judged": "This cannot be judged",
  "no signs": "No signs of machine writing",
};

export const about = {
  tab: "Essays",
  heading: "Is this essay worth a conversation?",
  lead: "See which passages read like machine writing, and how often such a flag is wrong.",
  kinds: "Text, Markdown, DOCX, ODT, PDF, HTML, and a ZIP or CSV of a whole class",
  fields: [{ name: "text", label: "Or paste an essay", hint: "In English, a few paragraphs", required: true }],
  legend: [
    ["review", "WORTH A CONVERSATION", "It reads like machine writing", "That is never proof: some honest essays are flagged too."],
    ["inconclusive", "UNCLEAR", TITLES.unclear, "The signs are weak, and honest essays show them too."],
    ["inconclusive", "NOT JUDGED", TITLES["not judged"], "It is too short, not in English, or not running prose."],
    ["clear", "NO SIGNS", TITLES["no signs"], "That does not rule it out, least of all after rewriting."],
  ],
};

export const css = `
.legend li .badge { max-width: 8.5rem; white-space: normal; }
.essay .advice { margin-top: 1rem; padding: 0.75rem 0.9rem; border-radius: var(--radius-small); background: var(--sunken); font-size: 0.875rem; }
.essay .key { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; margin-bottom: 1rem; color: var(--ink-soft); font-size: 0.81rem; }
.essay .text { font: 1.03rem/1.65 Georgia, serif; white-space: pre-wrap; }
.essay mark { background: var(--review-soft); color: var(--ink); text-decoration: underline var(--review); text-underline-offset: 0.2em; }
.essay .left-out { color: var(--ink-soft); font-style: italic; }
.essay summary.part { padding-block: 0.75rem; font-size: 0.875rem; }
.essay summary .badge { margin-inline: 0.3rem 0.6rem; vertical-align: middle; }
.essay details { border-top: 1px solid var(--rule); }
.essay summary + .part { padding-top: 0.25rem; border-top: 0; }
`;

export function headline(report) {
  if (!report.essays) return TITLES[report.verdict];
  return `${report.essays.length.toLocaleString("en")} essays`;
}

export function render(report) {
  return h("div", { class: "essay" }, report.essays ? wholeClass(report) : oneEssay(report));
}

function findings({ extent, reasons: list, advice }) {
  return h("div", { class: "part" }, extent && h("p", { class: "eyebrow" }, extent), reasons(list), advice && h("p", { class: "advice" }, advice));
}

function oneEssay(report) {
  if (!report.runs.length) return findings(report);
  const marks = new Set(report.runs.map(([mark]) => mark));
  const key = [
    marks.has("passage") && marked(["passage", "Reads like machine writing"]),
    marks.has("left-out") && marked(["left-out", "Not examined"]),
    marks.has("passage") && h("span", null, "The edges of a passage are estimates."),
  ].filter(Boolean);
  const text = h("div", { class: "part" }, key.length > 0 && h("p", { class: "key" }, key), h("div", { class: "text" }, report.runs.map(marked)));
  const folded = () => h("details", null, h("summary", { class: "part" }, "The text as it was read"), text);
  return [findings(report), marks.has("passage") ? text : folded()];
}

function marked([mark, words]) {
  if (!mark) return words;
  return mark === "passage" ? h("mark", null, words) : h("span", { class: mark }, words);
}

function wholeClass(report) {
  const rows = report.essays.map((essay) => {
    const name = h("bdi", null, essay.input.slice(`${report.input} > `.length));
    const summary = h("summary", { class: "part" }, badge(essay.level, essay.verdict.toUpperCase()), name);
    return h("details", { "data-level": essay.level }, summary, oneEssay({ ...essay, advice: null }));
  });
  return [findings(report), rows];
}
