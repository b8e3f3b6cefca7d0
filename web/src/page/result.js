// The screen that shows cards, and the only code that opens a link.

import { cardOf, domainOf } from "./cards.js";
import { byId, element } from "./dom.js";
import { drawPreview } from "./preview.js";

const UNREAD_COLOURS = ["#566582", "white"];
/** A tap this soon was meant for whatever was on the screen before. */
const SETTLE_MILLISECONDS = 500;

let drawn;

export function clearResult() {
  drawn = undefined;
  byId("confirm").close();
  for (const id of ["cards", "opener", "announcement"]) byId(id).replaceChildren();
  showWork();
}

/** Says what is going on, or with no arguments that nothing is. */
export function showWork(text, { done, total } = {}) {
  byId("work").hidden = !text;
  byId("work-text").textContent = text ?? "";
  if (total) Object.assign(byId("work-bar"), { max: total, value: done });
  else byId("work-bar").removeAttribute("value");
}

/** In place of cards: why there is no verdict. */
export function showNotice(title, ...sentences) {
  clearResult();
  const parts = [element("h2", {}, title), ...sentences.map((text) => element("p", {}, text))];
  byId("cards").append(element("article", { class: "card notice" }, ...parts));
  byId("announcement").textContent = [title, ...sentences].join(". ");
}

export function showResult({ cards, gaps, unread = [] }) {
  if (cards.length) showCards(cards);
  else if (gaps.length) showNotice("Code not readable", ...gaps);
  else showNotice("No QR code found", "If there is one, try a sharper or closer picture.");
  const marks = cards.map(({ outlines, number }, index) => ({
    outlines,
    sign: cards.length > 1 && number,
    get colours() {
      const style = getComputedStyle(byId("cards").children[index]);
      return ["--tone-fill", "--on-tone"].map((name) => style.getPropertyValue(name));
    },
  }));
  drawPreview([{ outlines: unread, sign: "?", colours: UNREAD_COLOURS }, ...marks]);
}

function showCards(cards) {
  // Drawing the same again would lose a screen reader's place.
  const content = JSON.stringify(cards, (key, value) => (key === "outlines" ? undefined : value));
  if (content === drawn) return;
  drawn = content;
  byId("confirm").close();
  const [worst] = cards;
  const numbered = cards.length > 1;
  const opener = (card) => card.link && openerOf(card);
  byId("cards").replaceChildren(
    ...cards.map((card) => cardOf(card, { numbered, opener: numbered && opener(card) })),
  );
  byId("opener").replaceChildren((!numbered && opener(worst)) || "");
  showWork(worst.pending ? "Reading the words around the code…" : undefined);
  byId("announcement").textContent = [
    numbered && `${cards.length} codes. The worst`,
    worst.domain ?? worst.summary,
    `${worst.headline}: ${worst.advice}`,
    worst.pending && "Still reading the words around it",
  ]
    .filter(Boolean)
    .join(". ");
}

function openerOf(card) {
  const label = card.caution ? "Open anyway…" : "Open link";
  const button = element("button", { type: "button", class: "open" }, label);
  onDeliberateTap(button, () => (card.caution ? confirm(card) : open(card.link)));
  return button;
}

function confirm(card) {
  const dialog = byId("confirm");
  dialog.dataset.level = card.level;
  byId("confirm-domain").replaceChildren(domainOf(card.domain, "p"));
  byId("confirm-text").textContent = card.caution;
  onDeliberateTap(byId("confirm-open"), () => {
    dialog.close();
    open(card.link);
  });
  dialog.showModal();
}

function onDeliberateTap(button, action) {
  const from = performance.now() + SETTLE_MILLISECONDS;
  button.onclick = (event) => {
    if (event.timeStamp >= from) action();
  };
}

// Not an <a>: browsers look up, and may load, what a link points to before it is tapped.
function open(link) {
  window.open(link, "_blank", "noopener,noreferrer");
}
