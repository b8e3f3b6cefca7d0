// The DDoS detector's view. The server words each incident, as it does for the terminal.

import { chart, counted, facts, h, reasons } from "../dom.js";

const IN_FULL = 5;

export const about = {
  tab: "DDoS",
  heading: "Is there an attack in this traffic?",
  lead: "See the victim, the vector and the rates, with a filter rule that spares honest traffic.",
  kinds: "pcap, pcapng, and tables from CICFlowMeter, Zeek or nfdump",
  legend: [
    ["alert", "ATTACK", "A flood was found", "Each incident comes with its evidence. Rules are never applied."],
    ["review", "LOW RATE", "Slow, steady reflection", "Too little to harm most hosts, but nobody asked for it."],
    ["inconclusive", "UNKNOWN", "This cannot be called clear", "A part was unreadable, or some rows look odd."],
    ["clear", "NO ATTACK", "No flood was found", "Slow floods of well-formed requests can pass as visitors."],
  ],
};

export const css = `
.incident .eyebrow { margin-top: 1.1rem; }
.incident .chart { margin-top: 0.75rem; }
.incident pre { margin: 0.3rem 0 0; padding: 0.75rem 0.9rem; border-radius: var(--radius-small); background: var(--sunken); font: 0.78rem/1.5 var(--font-mono); white-space: pre-wrap; }
`;

export function headline(report) {
  const { incidents } = report.details;
  if (incidents.length) return incidents.length > 1 ? counted(incidents.length, "incident") : incidents[0].headline;
  return report.level === "clear" ? "No flood was found" : "This cannot be called clear";
}

export function render(report) {
  const incidents = [...report.details.incidents].sort((a, b) => b.packets - a.packets);
  const parts = incidents.map((incident) => section(incident, incidents.length > 1));
  const smaller = parts.splice(IN_FULL);
  const remarks = reasons(report.remarks.map((message) => ({ message })));
  return h(
    "div",
    null,
    parts,
    smaller.length > 0 && h("details", null, h("summary", { class: "part" }, counted(smaller.length, "smaller incident")), smaller),
    h("div", { class: "part" }, h("p", { class: "soft" }, `Read as ${report.extent}.`), remarks),
  );
}

function section(incident, titled) {
  const { rule } = incident;
  const title = (text) => h(titled ? "h5" : "h4", { class: "eyebrow" }, text);
  return h(
    "section",
    { class: "part incident" },
    titled && h("h4", { class: "subject sentence" }, incident.headline),
    incident.chart && chart(incident.chart, [{ d: incident.chart.outline }]),
    facts(incident.facts),
    reasons(incident.evidence.map((message) => ({ message }))),
    rule && [
      title("Suggested for nftables"),
      h("pre", null, rule.nftables),
      title("Suggested for FlowSpec"),
      h("pre", null, rule.flowspec),
      reasons([{ message: rule.note }]),
    ],
  );
}
