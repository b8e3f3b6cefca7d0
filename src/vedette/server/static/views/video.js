// The video detector's view. The server words each event, as it does for the terminal.

import { chart, counted, facts, h, reasons } from "../dom.js";

const IN_FULL = 10;

export const about = {
  tab: "Video",
  heading: "Did anything unusual happen on this camera?",
  lead: "See when and where, and why it stands out. Nobody is recognised or identified.",
  kinds: "MP4, MOV, MKV, AVI, WebM and other recordings of a fixed camera",
  legend: [
    ["alert", "EVENT", "Something unusual happened", "Each event comes with its time, a picture and a reason."],
    ["alert", "TAMPERING", "The camera was covered, frozen or moved", "It could not see what it usually sees."],
    ["inconclusive", "NO EVENT", "Nothing after the opening stretch", "Without a learned camera, the opening is taken as normal and not examined."],
    ["clear", "NO EVENT", "Nothing unusual was found", "All of it was compared with what the server learned of this camera."],
  ],
};

export const css = `
.footage .unexamined { fill: var(--ink-soft); stroke: none; }
.footage .events { stroke: none; }
.footage .scores { fill: none; stroke: var(--ink); stroke-width: 1.5; }
.footage .threshold { stroke: var(--ink-soft); stroke-dasharray: 5 4; }
.footage section { display: flex; flex-wrap: wrap; align-items: start; gap: 1rem 1.5rem; }
.footage section div { flex: 1 1 15rem; }
.footage img { flex: 1 1 18rem; min-width: 0; max-height: 24rem; border-radius: var(--radius-small); object-fit: contain; }
`;

export function headline(report) {
  const { intervals } = report.details;
  if (intervals.length) return intervals.length > 1 ? counted(intervals.length, "event") : intervals[0].headline;
  if (report.status !== "ok") return "This cannot be called clear";
  return report.level === "clear" ? "Nothing unusual was found" : "Nothing unusual after the opening stretch";
}

export function render(report) {
  const parts = report.details.intervals.map(section);
  const later = parts.splice(IN_FULL);
  const remarks = reasons(report.remarks.map((message) => ({ message })));
  return h(
    "div",
    { class: "footage" },
    report.chart && h("div", { class: "part" }, timeline(report.chart)),
    parts,
    later.length > 0 && h("details", null, h("summary", { class: "part" }, counted(later.length, "later event")), later),
    h("div", { class: "part" }, report.extent && h("p", { class: "soft" }, `Read ${report.extent}.`), remarks),
  );
}

function section(interval) {
  return h(
    "section",
    { class: "part" },
    interval.thumbnail && h("img", { src: interval.thumbnail, alt: `Frame ${interval.peak_frame}` }),
    h("div", null, h("h4", { class: "subject sentence" }, interval.message), facts({ What: interval.headline, ...interval.facts })),
  );
}

function timeline(drawn) {
  const paths = { unexamined: drawn.unexamined, events: drawn.events, scores: drawn.scores, threshold: `M0 50H${drawn.width}` };
  return chart({ ...drawn, start: "0:00.0" }, Object.entries(paths).map(([name, d]) => ({ class: name, d })));
}
