// Keeps the app on the device, and answers every request of its pages from there.

const SCOPE = self.registration.scope;
const FAMILY = `vedette ${SCOPE} `;
const CACHE = FAMILY + VERSION;
const SHARE_SECONDS = 60;
const PROGRESS_BYTES = 500_000;

const toHex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Files travel gzipped whatever the host does. */
async function download({ source, sha256 }, onBytes = () => {}) {
  const response = await fetch(SCOPE + source, { cache: "no-store" });
  if (!response.ok) throw new Error(`${source} answered ${response.status}.`);
  const counter = new TransformStream({
    transform(chunk, next) {
      onBytes(chunk.length);
      next.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  const content = await new Response(unpacked).arrayBuffer();
  if (toHex(await crypto.subtle.digest("SHA-256", content)) !== sha256) {
    throw new Error(`${source} is damaged.`);
  }
  return content;
}

/** Under the address that pages ask for, since only then does a browser keep its compiled code. */
function store(cache, name, content) {
  const { type, sha256 } = FILES[name];
  const headers = { ...HEADERS, "Content-Type": type, ETag: sha256 };
  return cache.put(SCOPE + name, new Response(content, { headers }));
}

/** The caches of this app's versions, from the oldest. */
async function versions() {
  return (await caches.keys()).filter((name) => name.startsWith(FAMILY));
}

async function heldByAnyVersion(name) {
  for (const cacheName of await versions()) {
    const response = await caches.match(SCOPE + name, { cacheName });
    if (response?.headers.get("ETag") === FILES[name].sha256) return response;
  }
}

async function tellPages(progress) {
  const pages = await self.clients.matchAll({ includeUncontrolled: true });
  for (const page of pages) page.postMessage(progress);
}

/** An update, or a second try, fetches only what is lacking; one by one, so that some is kept. */
async function install() {
  const cache = await caches.open(CACHE);
  const lacking = [];
  for (const name of Object.keys(FILES)) {
    if (await cache.match(SCOPE + name)) continue;
    const held = await heldByAnyVersion(name);
    if (held) await store(cache, name, await held.blob());
    else lacking.push(name);
  }
  const total = lacking.reduce((sum, name) => sum + FILES[name].bytes, 0);
  let [done, told] = [0, -Infinity];
  const onBytes = (count) => {
    done += count;
    if (done - told >= PROGRESS_BYTES) tellPages({ done: (told = done), total });
  };
  for (const name of lacking) await store(cache, name, await download(FILES[name], onBytes));
}

async function activate() {
  // A newer version may be downloading already.
  const all = await versions();
  await Promise.all(all.slice(0, Math.max(all.indexOf(CACHE), 0)).map((old) => caches.delete(old)));
  await self.clients.claim();
}

async function stored(name) {
  const cache = await caches.open(CACHE);
  const response = await cache.match(SCOPE + name);
  if (response) return response;
  await store(cache, name, await download(FILES[name]));
  return cache.match(SCOPE + name);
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
  else if (Object.hasOwn(FILES, name)) event.respondWith(stored(name));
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
