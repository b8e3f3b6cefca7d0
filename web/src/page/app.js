// Joins the screens: set-up, scanner and result.

import { openCamera } from "./camera.js";
import { byId } from "./dom.js";
import { install, offerHomeScreen, takeShared } from "./offline.js";
import { PictureError, openPicture } from "./picture.js";
import { forgetPicture, keepPicture } from "./preview.js";
import { clearResult, showNotice, showResult, showWork } from "./result.js";
import {
  judgePicture,
  judgeTyped,
  prepareForPictures,
  retireWorkers,
  startJudge,
  watch,
} from "./scanning.js";

const CAMERA_TROUBLE = {
  NotAllowedError: "The camera is blocked. Allow it in this site's settings, then try again.",
  NotFoundError: "This device has no camera that the browser can use.",
};
const CAMERA_BUSY = "The camera is not available. Close other apps that use it, then try again.";

let activity = new AbortController();
let torchOn = false;

/** Ends whatever was going on, the camera included. */
function begin() {
  activity.abort();
  activity = new AbortController();
  return activity.signal;
}

function show(screen) {
  document.body.dataset.screen = screen;
  for (const id of ["setup", "scanner", "result"]) byId(id).hidden = id !== screen;
}

const showing = (screen) => document.body.dataset.screen === screen;

function enterResult({ withPicture }) {
  clearResult();
  forgetPicture();
  byId("preview").hidden = !withPicture;
  // So that the phone's own Back returns to the scanner.
  if (!showing("result")) history.pushState("result", "");
  show("result");
  scrollTo(0, 0);
  byId("result").focus({ preventScroll: true });
}

async function examine(signal, steps) {
  try {
    await steps();
  } catch (error) {
    if (signal.aborted) return;
    if (!showing("result")) enterResult({ withPicture: false });
    if (error instanceof PictureError) {
      byId("preview").hidden = true;
      return showNotice("Picture not readable", error.message);
    }
    console.error(error);
    showNotice("Not checked", "Something went wrong, so there is no verdict. Try again.");
  }
}

const PICTURE_STEPS = {
  onResult: showResult,
  onPicture({ picture, codes, unread }) {
    keepPicture(picture, [...codes.map(({ corners }) => corners), ...unread]);
  },
  onProgress: (step) => showWork("Reading the words around the code…", step),
};

/** A picture's file, or typed text. */
function check(input) {
  const signal = begin();
  const typed = typeof input === "string";
  enterResult({ withPicture: !typed });
  showWork("Checking…");
  return examine(signal, async () => {
    if (!typed) {
      prepareForPictures();
      return judgePicture(await openPicture(input), [], signal, PICTURE_STEPS);
    }
    const result = await judgeTyped(input.trim());
    if (!signal.aborted) showResult(result);
  });
}

async function scan() {
  const signal = begin();
  clearResult();
  forgetPicture();
  show("scanner");
  showCameraTrouble();
  const enough = new AbortController();
  signal.addEventListener("abort", () => enough.abort());
  let camera;
  try {
    camera = await openCamera(byId("video"), enough.signal);
  } catch (error) {
    if (!signal.aborted) showCameraTrouble(CAMERA_TROUBLE[error.name] ?? CAMERA_BUSY);
    return;
  }
  prepareForPictures();
  camera.onLost = () => {
    begin();
    showCameraTrouble(CAMERA_BUSY);
  };
  offerTorch(camera);
  await examine(signal, async () => {
    const { picture, codes } = await watch(camera, signal);
    // The judge works while the screen changes.
    const judging = judgePicture(picture, codes, signal, PICTURE_STEPS);
    enterResult({ withPicture: true });
    showWork("Checking…");
    enough.abort();
    await judging;
  });
  enough.abort();
}

function showCameraTrouble(message) {
  byId("scanner").dataset.camera = message ? "off" : "on";
  byId("camera-trouble").textContent = message ?? "";
  byId("torch").hidden = true;
}

function offerTorch(camera) {
  const button = byId("torch");
  const set = async (on) => {
    torchOn = await camera.setTorch(on).then(
      () => on,
      () => false,
    );
    button.setAttribute("aria-pressed", torchOn);
  };
  button.hidden = !camera.hasTorch;
  button.onclick = () => set(!torchOn);
  if (torchOn && camera.hasTorch) set(true);
}

/** The camera runs only while its picture can be seen. */
function resume() {
  if (showing("scanner") && !document.querySelector("dialog[open]") && !document.hidden) scan();
}

function openSheet(id) {
  if (showing("scanner")) begin();
  byId(id).showModal();
}

function listen() {
  byId("retry-camera").onclick = scan;
  byId("again").onclick = () => history.back();
  addEventListener("popstate", () => {
    scan();
    byId("scanner").focus({ preventScroll: true });
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && showing("scanner")) begin();
    resume();
  });
  byId("pick").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => {
    if (target.files.length) check(target.files[0]);
    target.value = "";
  };
  byId("type").onclick = () => openSheet("paste");
  addEventListener("paste", ({ clipboardData: { files } }) => {
    if (!files.length) return;
    byId("paste").close();
    check(files[0]);
  });
  byId("paste-form").onsubmit = (event) => {
    event.preventDefault();
    const { value } = byId("typed");
    byId("paste").close();
    check(value);
  };
  byId("paste").onclose = () => {
    byId("paste-form").reset();
    resume();
  };
  byId("paste-cancel").onclick = () => byId("paste").close();
  byId("confirm-back").onclick = () => byId("confirm").close();
}

function showSetup(title, text) {
  show("setup");
  byId("setup-title").textContent = title;
  byId("setup-text").textContent = text;
  byId("download").hidden = true;
}

/** Chromium puts off the switch if the old version is asked for a file meanwhile, so all stops. */
function update(restart) {
  begin();
  retireWorkers();
  byId("update").hidden = true;
  showSetup("Updating", "Vedette will start again in a moment.");
  restart();
}

async function launch() {
  byId("explain").onclick = () => openSheet("about");
  byId("about").onclose = resume;
  offerHomeScreen(byId("add"));
  if (!navigator.serviceWorker || !window.WebAssembly || !URL.canParse) {
    return showSetup(
      "Vedette cannot run here",
      "It needs an https address, in an ordinary window of an up-to-date browser.",
    );
  }
  if (!navigator.serviceWorker.controller) show("setup");
  try {
    await install({
      onProgress({ done, total }) {
        const [have, all] = [done, total].map((bytes) => Math.round(bytes / 1e6));
        Object.assign(byId("download-bar"), { max: total, value: done });
        byId("download-text").textContent = `${have} of ${all} MB`;
      },
      onUpdate(restart) {
        Object.assign(byId("update"), { hidden: false, onclick: () => update(restart) });
      },
    });
  } catch {
    Object.assign(byId("retry-setup"), { hidden: false, onclick: () => location.reload() });
    return showSetup("The download stopped", "Check your connection and free space, and try again.");
  }
  startJudge();
  listen();
  const wasShared = location.hash === "#shared";
  history.replaceState(null, "", location.pathname);
  if (!wasShared) {
    show("scanner");
    return resume();
  }
  const shared = await takeShared();
  if (shared) return check(shared);
  enterResult({ withPicture: false });
  showNotice("Nothing arrived", "Share the picture or the link again.");
}

launch();
