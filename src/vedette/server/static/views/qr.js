// The QR detector's view. A detector's view is one module, views/DETECTOR.js, that exports:
//
//   about             The words of its tab:
//                       tab, heading, lead   short texts
//                       kinds                the files that it reads, under the drop area
//                       legend               optional: [level, WORD, title, meaning] for each verdict
//                       fields               optional, for a detector with `check`: the text boxes
//                                            of its JSON body, each {name, label, hint, required}
//   headline(report)  The verdict as a few words, without a full stop. The page puts it in the
//                     card's banner, with the level's shape, the label and the input's name.
//   render(report)    The element under that banner, or null. It shows `report.reasons` too.
//                     Headings in it start at h4.
//   css               Optional: a string of further style rules.
//
// `report` is the detector's JSON report, with invisible characters spelt out by the server, or what
// the verb's `show` makes of it. The page shows an unreadable input by itself, so neither function
// sees one.
//
// Build elements with ../dom.js (h, svg, badge, reasons, facts, chart, counted). The content policy
// refuses innerHTML, style attributes (pass `style: {name: value}` to h) and other origins. Take
// colours from ../theme.css: inside an element with data-level, var(--tone) is that level's. The
// classes pad, part, eyebrow, subject and soft are in ../results.css and ../page.css. A view only
// draws: it decides nothing, links to nothing that was scanned, and never tells by colour alone.

import { badge, counted, facts, h, mark, reasons, svg } from "../dom.js";

const VERDICTS = {
  BLOCK: ["alert", "Do not open this", "It has strong signs of phishing, or runs a script."],
  WARNING: ["review", "Look closer before you trust this", "Something counts against it. The reasons say what."],
  UNVERIFIED: ["inconclusive", "This cannot be judged", "What matters cannot be seen from the code, as with a short link."],
  SAFE: ["clear", "No signs of phishing", "The page itself was not seen, so check that the domain is the one you expect."],
};
const SOURCES = { link: "The link", words: "Words beside it", picture: "The picture", reputation: "Reputation" };
const CODES_AT_ONCE = 20;
const WIDE_FROM = 1.9;
const NO_CODE = "If you can see one, it was not checked: try a closer, sharper picture of it.";

export const about = {
  tab: "QR codes",
  heading: "Where does that QR code lead?",
  lead: "See the real domain, whether it looks like phishing, and why, before anyone scans it.",
  kinds: "Photos, screenshots, PDFs, Office files and mail",
  legend: Object.entries(VERDICTS).map(([word, [level, ...said]]) => [level, word, ...said]),
  fields: [
    { name: "payload", label: "Or paste a link", hint: "https://…", required: true },
    { name: "text", label: "The words around it", hint: "Scan to pay for parking" },
  ],
};

export function headline(report) {
  if (report.status === "incomplete" && report.level === "inconclusive") {
    return "Not all of this could be checked";
  }
  return VERDICTS[report.label]?.[1] ?? "No QR code was found";
}

export function render(report) {
  const { codes } = report.details;
  if (report.label === "NO_CODE") return h("p", { class: "part soft" }, NO_CODE);
  const told = new Set(codes.flatMap((code) => code.reasons.map((reason) => reason.message)));
  const gaps = report.reasons.filter((reason) => !told.has(reason.message));
  const pictures = (report.pictures ?? []).map((picture) => figure(picture, codes));
  const beside = report.pictures?.some(({ size: [width, height] }) => width / height < WIDE_FROM);
  return h(
    "div",
    { class: beside ? "beside" : null },
    pictures.length > 0 && h("div", { class: "pictures" }, h("div", null, pictures)),
    h(
      "div",
      { class: "codes" },
      gaps.length > 0 && h("div", { class: "part" }, eyebrow("Not checked"), reasons(gaps)),
      codeList(report),
      report.pictures_note && h("p", { class: "part soft" }, report.pictures_note),
    ),
  );
}

function eyebrow(text) {
  return h("h4", { class: "eyebrow" }, text);
}

/** The worst codes first, each under the number that it has on the picture. */
function codeList(report) {
  const rank = (code) => Object.keys(VERDICTS).indexOf(code.label);
  const sorted = [...report.details.codes.entries()].sort(([, a], [, b]) => rank(a) - rank(b));
  const parts = sorted.map(([index, code]) => codePart(code, index + 1, report));
  const rest = parts.splice(CODES_AT_ONCE);
  const summary = h("summary", { class: "part" }, counted(rest.length, "more code"));
  return [parts, rest.length > 0 && h("details", null, summary, rest)];
}

function codePart(code, number, report) {
  const [level] = VERDICTS[code.label];
  const several = report.details.codes.length > 1;
  const isLink = code.kind === "link" && code.domain;
  return h(
    "div",
    { class: "part code", "data-level": level },
    several && h("p", { class: "which" }, h("b", null, `Code ${number}`), badge(level, code.label)),
    h(
      "h4",
      null,
      h("span", { class: "eyebrow" }, isLink ? "Leads to " : "What it does "),
      h("bdi", { class: isLink ? "subject" : "subject sentence" }, isLink ? code.domain : code.summary),
    ),
    reasons(code.reasons),
    code.shares && shares(code.shares),
    facts({
      "Leads to": !isLink && code.domain,
      Holds: h("bdi", { class: "payload", dir: "ltr" }, shortened(code.payload, 1000)),
      "Found in": code.place !== report.input && code.place,
      "Beside it": code.text && h("bdi", null, shortened(code.text, 200)),
      // Rounded down, so that a score never seems to reach a threshold that it did not.
      Score: `${(Math.floor(code.score * 100 + 1e-9) / 100).toFixed(2)} of 1`,
    }),
  );
}

function shortened(text, limit) {
  const characters = [...text];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : text;
}

function shares(parts) {
  const rows = Object.entries(parts).map(([source, share]) => {
    const percent = `${Math.round(share * 100)}%`;
    const bar = h("span", { class: "track" }, h("span", { style: { width: percent } }));
    return h("li", null, h("span", null, SOURCES[source] ?? source), h("b", null, percent), bar);
  });
  return [h("h5", { class: "eyebrow" }, "What the verdict rests on"), h("ul", { class: "shares" }, rows)];
}

function figure({ source, size: [width, height], place, marks }, codes) {
  const drawn = marks.map(({ code: index, corners }) => {
    const code = codes[index];
    if (!code) return { corners, word: "UNREAD", tag: "UNREAD", level: "inconclusive" };
    const word = codes.length > 1 ? `${index + 1} · ${code.label}` : code.label;
    // Words would cover one another. The list gives each number's word, and the shape stays.
    const tag = marks.length > 1 ? `${index + 1}` : word;
    return { corners, word, tag, level: VERDICTS[code.label][0] };
  });
  const outlines = drawn.map(({ corners, level }) =>
    svg(
      "g",
      { "data-level": level },
      ["halo", "line"].map((layer) => svg("polygon", { class: layer, points: corners.join(" ") })),
    ),
  );
  const tags = drawn.map(({ corners, level, tag }) => {
    const middle = corners.reduce((sum, [x]) => sum + x, 0) / 4 / width;
    const top = Math.min(...corners.map(([, y]) => y)) / height;
    const style = { "--x": `${middle * 100}%`, "--y": `${top * 100}%` };
    return h("span", { class: "tag", "data-level": level, style }, mark(), tag);
  });
  const said = `The picture, with ${counted(marks.length, "code")} outlined: ${drawn.map((d) => d.word).join(", ")}`;
  const image = svg("image", { href: source, width, height, preserveAspectRatio: "none" });
  return h(
    "figure",
    null,
    h(
      "div",
      { class: "sheet", role: "img", "aria-label": said, style: { "--ratio": width / height } },
      svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, image, outlines),
      tags,
    ),
    place && h("figcaption", { class: "soft" }, h("bdi", null, place)),
  );
}
