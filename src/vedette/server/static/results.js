// The list of results: a card for each input, which its detector's view fills.

import { counted, h, mark, reasons } from "./dom.js";

const AT_ONCE = 2;
const LEVELS = ["alert", "review", "inconclusive", "clear"];

function wordOf(report) {
  if (report.status === "unreadable") return "UNREADABLE";
  if (report.status === "incomplete" && report.level === "inconclusive") return "INCOMPLETE";
  return report.label.replaceAll("_", " ").toUpperCase();
}

function banner(title, word, name) {
  return h(
    "header",
    { class: "banner" },
    word ? mark() : h("span", { class: "spinner", "aria-hidden": "true" }),
    h("div", null, h("h3", null, title), h("p", { class: "name" }, h("bdi", null, name))),
    word && h("span", { class: "word" }, word),
  );
}

function explanation(list) {
  return h("div", { class: "part" }, reasons(list));
}

/** One detector's cards. `onChange` hears of every change, with a sentence if there is news. */
export class Results {
  element = h("div", { class: "cards" });
  #outcomes = [];
  #pending = 0;
  #stop = new AbortController();

  constructor(view, onChange) {
    this.view = view;
    this.onChange = onChange;
  }

  get empty() {
    return !this.element.hasChildNodes();
  }

  /** Such as "1 block · 2 safe", worst first; nothing for a lone result. */
  get tally() {
    const counts = new Map();
    const rank = (outcome) => LEVELS.indexOf(outcome.level);
    for (const { word } of [...this.#outcomes].sort((a, b) => rank(a) - rank(b))) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    const parts = [...counts].map(([word, count]) => `${count} ${word.toLowerCase()}`);
    if (this.#pending) parts.push(`${this.#pending} to go`);
    return this.#outcomes.length + this.#pending > 1 ? parts.join(" · ") : "";
  }

  /** Check inputs, each `{name, ask}`, above the earlier ones. They end up worst first. */
  async add(inputs) {
    const { signal } = this.#stop;
    const cards = inputs.map(({ name }) =>
      h("article", { class: "panel card", translate: "no" }, banner("Checking…", null, name)),
    );
    const batch = h("div", { class: "cards" }, cards);
    this.element.prepend(batch);
    this.#pending += inputs.length;
    this.onChange(`Checking ${counted(inputs.length, "input")}.`);
    batch.firstChild.scrollIntoView({ block: "nearest" });
    const line = inputs.entries();
    const work = async () => {
      for (const [index, input] of line) {
        const outcome = await this.#outcome(input, signal);
        if (signal.aborted) return;
        this.#fill(cards[index], outcome, inputs.length === 1);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    if (signal.aborted) return;
    const rank = (card) => LEVELS.indexOf(card.dataset.level);
    batch.append(...cards.sort((a, b) => rank(a) - rank(b)));
    if (inputs.length > 1) this.onChange(`Done: ${this.tally}.`);
    if (batch.getBoundingClientRect().top > innerHeight / 2) batch.scrollIntoView();
  }

  /** Forget every result, and stop asking for more. */
  clear() {
    this.#stop.abort();
    this.#stop = new AbortController();
    this.#outcomes = [];
    this.#pending = 0;
    this.element.replaceChildren();
    this.onChange("The results were cleared.");
  }

  async #outcome({ name, ask }, signal) {
    try {
      const report = await ask(signal);
      const read = report.status !== "unreadable";
      return {
        level: report.level,
        word: wordOf(report),
        title: read ? this.view.headline(report) : "This could not be read",
        name: report.input,
        body: read ? this.view.render(report) : explanation(report.reasons),
      };
    } catch (refusal) {
      const title = "This was not checked";
      const body = explanation([refusal]);
      return { level: "inconclusive", word: "NOT CHECKED", title, name, body };
    }
  }

  #fill(card, { level, word, title, name, body }, alone) {
    card.dataset.level = level;
    card.replaceChildren(banner(title, word, name), body ?? "");
    this.#outcomes.push({ level, word });
    this.#pending--;
    const subject = card.querySelector(".subject")?.textContent ?? "";
    this.onChange(alone ? `${word}. ${title}. ${subject}` : null);
  }
}
