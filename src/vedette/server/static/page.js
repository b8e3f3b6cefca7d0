// The page around the results: the token, a tab for each detector, and the ways to give it input.

import { badge, h } from "./dom.js";
import { Results } from "./results.js";
import * as server from "./server.js";

const $ = (id) => document.getElementById(id);
const tabs = new Map();
let described;
let current;

function refresh(news) {
  const { results, view } = current;
  $("answers-heading").textContent = results.empty ? "What the answers mean" : "Results";
  $("tally").textContent = results.tally;
  $("clear").hidden = results.empty;
  $("legend").hidden = !results.empty;
  $("answers-heading").hidden = results.empty && !view.about.legend;
  if (news) $("announcer").textContent = news;
}

function field({ name, label, hint, required }) {
  // Some browsers send what is typed away to have its spelling checked.
  const quiet = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };
  const box = h("textarea", { id: `field-${name}`, name, placeholder: hint, required, ...quiet });
  const optional = !required && h("span", { class: "soft" }, " (optional)");
  return [h("label", { for: box.id }, label, optional), box];
}

function showTab() {
  current = tabs.get(location.hash.slice(1)) ?? tabs.values().next().value;
  const { about } = current.view;
  for (const tab of tabs.values()) tab.link.ariaCurrent = tab === current ? "page" : null;
  document.title = `${about.tab} · Vedette`;
  for (const id of ["heading", "lead", "kinds"]) $(id).textContent = about[id];
  $("typed").hidden = !about.fields;
  $("fields").replaceChildren(...(about.fields ?? []).flatMap(field));
  const meanings = (about.legend ?? []).map(([level, word, title, meaning]) =>
    h("li", null, badge(level, word), h("p", null, h("strong", null, title), meaning)),
  );
  $("legend").replaceChildren(...meanings);
  $("results").replaceChildren(current.results.element);
  refresh();
}

function scanFiles(files) {
  const { name: detector, results } = current;
  const inputs = [...files].map((file) => ({
    name: file.name,
    ask: (signal) => server.scan(detector, file, described.max_bytes, signal),
  }));
  if (inputs.length) results.add(inputs);
}

function checkTyped(event) {
  event.preventDefault();
  const { name: detector, results } = current;
  const boxes = [...$("fields").querySelectorAll("textarea")];
  const fields = Object.fromEntries(boxes.map((box) => [box.name, box.value.trim()]));
  // What was typed may hold a secret, and only the server's answer has it masked.
  const ask = async (signal) => {
    const report = await server.check(detector, fields, signal);
    for (const box of boxes) if (box.value.trim() === fields[box.name]) box.value = "";
    return report;
  };
  results.add([{ name: "What you typed", ask }]);
}

/** What is pasted is checked at once, unless it is text for one of the boxes. */
function takePaste(event) {
  const text = event.clipboardData.getData("text/plain");
  const box = $("fields").querySelector("textarea");
  if (text && event.target.matches?.("textarea")) return;
  if (event.clipboardData.files.length) {
    scanFiles(event.clipboardData.files);
  } else if (text.trim() && box) {
    box.value = text;
    $("typed").requestSubmit();
  }
}

function listen() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("hashchange", showTab);
  addEventListener("paste", takePaste);
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") scanFiles(event.dataTransfer.files);
    });
  }
  $("files").addEventListener("change", () => {
    scanFiles($("files").files);
    $("files").value = "";
  });
  $("typed").addEventListener("submit", checkTyped);
  $("typed").addEventListener("keydown", (event) => {
    const plainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!plainEnter || !event.target.matches("textarea")) return;
    event.preventDefault();
    $("typed").requestSubmit();
  });
  $("clear").addEventListener("click", () => {
    current.results.clear();
    $("files").focus();
  });
}

function askForToken() {
  $("unlock").hidden = false;
  $("token").focus();
  return new Promise((resolve, reject) => {
    $("unlock").addEventListener("submit", async (event) => {
      event.preventDefault();
      const accepted = await server.unlock($("token").value.trim()).catch(reject);
      $("token-fault").textContent = accepted ? "" : "That is not this server's token.";
      $("unlock").hidden = accepted;
      if (accepted) resolve();
    });
  });
}

async function addTab(name) {
  const view = await import(`./views/${name}.js`);
  if (view.css) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(view.css);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  const link = h("a", { href: `#${name}` }, view.about.tab);
  tabs.set(name, { name, view, link, results: new Results(view, refresh) });
  $("tabs").append(link);
}

try {
  described = await server.describe();
  if (described.needs_token && !(await server.unlock())) await askForToken();
  for (const name of described.detectors) await addTab(name);
  showTab();
  listen();
  $("desk").hidden = false;
} catch (error) {
  $("fault").textContent = error.message;
  $("fault").hidden = false;
}
