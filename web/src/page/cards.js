// Draws the cards that the judgement made. It words nothing about a verdict itself.

import { element } from "./dom.js";

const SOURCES = { link: "Link", words: "Words", picture: "Picture", reputation: "Reputation" };
const [LONG_DOMAIN, VERY_LONG_DOMAIN] = [18, 40];

/** `opener`, where given, is the card's own button. */
export function cardOf(card, { numbered, opener }) {
  const mark = element("span", { class: "mark", "aria-hidden": "true" });
  return element(
    "article",
    { class: "card", "data-level": card.level, "data-headline": card.headline },
    element(
      "header",
      {},
      element("p", { class: "eyebrow" }, lead(card, numbered)),
      card.domain ? domainOf(card.domain) : element("h2", { class: "summary" }, card.summary),
      card.domain && card.kind !== "link" && element("p", {}, card.summary),
    ),
    element(
      "div",
      { class: "verdict" },
      mark,
      element("p", {}, element("b", { class: "headline" }, card.headline), " ", card.advice),
    ),
    element(
      "ul",
      { class: "reasons" },
      ...card.reasons.map(({ message }) => element("li", {}, message)),
    ),
    card.shares && sharesOf(card.shares),
    factsOf(card),
    opener,
  );
}

/** Whole, however long: the end is what counts, and a cut name is a favourite disguise. */
export function domainOf(domain, tag = "h2") {
  const size = domain.length > VERY_LONG_DOMAIN ? 2 : Number(domain.length > LONG_DOMAIN);
  const pieces = domain.split(/(?=\.)/).flatMap((piece) => [element("wbr", {}), piece]);
  return element(tag, { class: "domain", "data-length": size, dir: "ltr" }, ...pieces);
}

function lead(card, numbered) {
  const typed = card.kind === "link" ? "This link" : "This text";
  const which = numbered ? `Code ${card.number}` : card.outlines.length ? "This code" : typed;
  if (!card.domain) return which;
  return `${which} ${card.kind === "link" ? "leads to" : "has a link to"}`;
}

function sharesOf(shares) {
  const rows = Object.entries(shares).sort((a, b) => b[1] - a[1]);
  return element(
    "section",
    { class: "shares" },
    element("h3", {}, "Where the warning comes from"),
    element("dl", {}, ...rows.map(([source, share]) => shareOf(SOURCES[source] ?? source, share))),
  );
}

function shareOf(name, share) {
  const bar = element("span", { class: "bar", "aria-hidden": "true" });
  bar.style.setProperty("--share", share);
  const figure = element("span", {}, `${Math.round(100 * share)}%`);
  return element("div", {}, element("dt", {}, name), element("dd", {}, figure, bar));
}

function factsOf({ holds, words }) {
  const fact = (name, value, kind) =>
    value && element("div", {}, element("dt", {}, name), element("dd", { class: kind }, value));
  const facts = [fact("In full", holds, "holds"), fact("Words beside it", words, "words")];
  return holds && element("dl", { class: "facts" }, ...facts);
}
