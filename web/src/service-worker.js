// Keeps the app on the device, and answers every request of its pages from there.

const SCOPE = self.registration.scope;
const CACHE = `vedette ${SCOPE}`;
const SHARE_SECONDS = 60;

const sourceOf = (file) => new URL(file.source, SCOPE).href;
const toHex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Files travel gzipped whatever the host does, and are stored unpacked, with our own headers. */
async function download(cache, file, onBytes = () => {}) {
  const response = await fetch(sourceOf(file), { cache: "no-store" });
  if (!response.ok) throw new Error(`${file.source} answered ${response.status}.`);
  const counter = new TransformStream({
    transform(chunk, next) {
      onBytes(chunk.length);
      next.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  const content = await new Response(unpacked).arrayBuffer();
  if (toHex(await crypto.subtle.digest("SHA-256", content)) !== file.sha256) {
    throw new Error(`${file.source} is damaged.`);
  }
  const headers = { ...HEADERS, "Content-Type": file.type };
  await cache.put(sourceOf(file), new Response(content, { headers }));
}

/** A file is named for its content, so an update, or a second try, fetches only what is lacking. */
async function install() {
  const cache = await caches.open(CACHE);
  const stored = new Set((await cache.keys()).map((request) => request.url));
  const lacking = Object.values(FILES).filter((file) => !stored.has(sourceOf(file)));
  const total = lacking.reduce((sum, file) => sum + file.bytes, 0);
  const pages = await self.clients.matchAll({ includeUncontrolled: true });
  let done = 0;
  const onBytes = (count) => {
    done += count;
    for (const page of pages) page.postMessage({ done, total });
  };
  await Promise.all(lacking.map((file) => download(cache, file, onBytes)));
}

async function activate() {
  const cache = await caches.open(CACHE);
  const current = new Set(Object.values(FILES).map(sourceOf));
  const stale = (await cache.keys()).filter((request) => !current.has(request.url));
  await Promise.all(stale.map((request) => cache.delete(request)));
  await self.clients.claim();
}

async function stored(file) {
  const cache = await caches.open(CACHE);
  const response = await cache.match(sourceOf(file));
  if (response) return response;
  await download(cache, file);
  return cache.match(sourceOf(file));
}

// What another app shared waits here, in memory only, for the page that is about to load.
let shared;

async function receive(event) {
  const form = await event.request.formData().catch(() => new FormData());
  const picture = form.getAll("picture").find((file) => file.size);
  const { promise, resolve } = Promise.withResolvers();
  const gift = { content: picture ?? (form.get("url") || form.get("text")), taken: resolve };
  shared = gift;
  setTimeout(resolve, SHARE_SECONDS * 1000);
  event.waitUntil(promise.then(() => shared === gift && (shared = undefined)));
  return Response.redirect(`${SCOPE}#shared`, 303);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname;
  const name = address.startsWith(SCOPE) ? address.slice(SCOPE.length) || "index.html" : "";
  if (event.request.method === "POST" && name === "share") event.respondWith(receive(event));
  else if (Object.hasOwn(FILES, name)) event.respondWith(stored(FILES[name]));
  else event.respondWith(new Response("Not part of Vedette.", { status: 404 }));
});

self.addEventListener("message", (event) => {
  if (event.data === "claim") event.waitUntil(self.clients.claim());
  if (event.data === "update") self.skipWaiting();
  if (event.data === "shared") {
    event.ports[0].postMessage(shared?.content);
    shared?.taken();
  }
});
