// Builds elements. A string always becomes a text node, so what was scanned can only ever show.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name === "style") {
      // The content policy refuses a style attribute, but not the style object.
      for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** An HTML element. Arrays among the children are flattened; null, false and "" are left out. */
export function h(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** The same, for SVG. */
export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The shape of the level that the nearest `data-level` names. */
export function mark() {
  return h("span", { class: "mark", "aria-hidden": "true" });
}

/** A verdict's word, with its level's shape and colour. */
export function badge(level, word) {
  return h("span", { class: "badge", "data-level": level }, mark(), word);
}

/** A report's reasons as a list, or null for none. */
export function reasons(list) {
  const items = list.map((reason) => h("li", null, reason.message));
  return items.length ? h("ul", { class: "reasons" }, items) : null;
}

/** Named values as a list. Empty ones are left out. */
export function facts(values) {
  const rows = Object.entries(values).filter(([, value]) => value || value === 0);
  const pairs = rows.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]);
  return h("dl", { class: "facts" }, pairs);
}

/** Paths that are 100 high, each given by its attributes, over a stretch of time. */
export function chart({ width, caption, start, end }, paths) {
  const frame = { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none", role: "img", "aria-label": caption };
  return h(
    "figure",
    { class: "soft chart" },
    h("figcaption", null, caption),
    svg("svg", frame, paths.map((path) => svg("path", path))),
    h("div", null, h("span", null, start), h("span", null, end)),
  );
}

/** "1 code" or "1,200 codes". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
