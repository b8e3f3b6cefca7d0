// The page's side of the service worker: the first download, updates, and what other apps share.

const next = (target, type) =>
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** Resolves when the app is stored and answers from the device. Rejects if the download fails. */
export async function install({ onProgress, onUpdate }) {
  const workers = navigator.serviceWorker;
  if (workers.controller) {
    // Neither may hold up a launch, and offline both fail.
    workers.ready.then((registration) => {
      watchForUpdates(registration, onUpdate);
      registration.update().catch(() => {});
    });
    return;
  }
  workers.onmessage = ({ data }) => onProgress(data);
  const controlled = next(workers, "controllerchange");
  const registration = await workers.register("service-worker.js", { updateViaCache: "none" });
  // A forced reload goes past a service worker that is already there.
  if (registration.active) registration.active.postMessage("claim");
  else await activated(registration.installing ?? registration.waiting);
  await controlled;
  workers.onmessage = null;
  // Or the browser may drop the app when space runs low, to be missed only when offline.
  navigator.storage?.persist?.();
  watchForUpdates(registration, onUpdate);
}

async function activated(worker) {
  while (worker.state !== "activated") {
    if (worker.state === "redundant") throw new Error("The download failed.");
    await next(worker, "statechange");
  }
}

/** A new version waits for the user, or for the next launch, so no page mixes two versions. */
function watchForUpdates(registration, onUpdate) {
  const offer = () => {
    if (registration.waiting) onUpdate(() => registration.waiting?.postMessage("update"));
  };
  const watch = () => registration.installing?.addEventListener("statechange", offer);
  registration.addEventListener("updatefound", watch);
  navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
  watch();
  offer();
}

/** Shows `button` where the browser lets a page offer its own installation. */
export function offerHomeScreen(button) {
  addEventListener("beforeinstallprompt", (offer) => {
    offer.preventDefault();
    button.hidden = false;
    button.onclick = () => {
      button.hidden = true;
      offer.prompt();
    };
  });
}

/** The picture or text that another app shared, if it is still there. */
export function takeShared() {
  const { port1, port2 } = new MessageChannel();
  navigator.serviceWorker.controller.postMessage("shared", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}
