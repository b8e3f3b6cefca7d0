// Calls from the page to a worker. A worker does one job at a time, in the order of asking.

/** In a worker: answer calls with the methods of `handlers`, once `ready` has resolved. */
export function serve(ready, handlers) {
  let queue = ready.catch(() => {});
  self.addEventListener("message", ({ data: { id, method, argument } }) => {
    const progress = (step) => self.postMessage({ id, step });
    queue = queue.then(async () => {
      try {
        const result = await handlers[method](await ready, argument, progress);
        self.postMessage({ id, result }, pictureIn(result));
      } catch (error) {
        self.postMessage({ id, error: String(error) });
      }
    });
  });
}

/** On the page: a worker that starts when first needed, and afresh after any failure. */
export class Remote {
  #script;
  #worker;
  #waiting = new Map();
  #count = 0;
  #retired = false;

  constructor(script) {
    this.#script = script;
  }

  start() {
    if (this.#worker || this.#retired) return;
    this.#worker = new Worker(this.#script, { type: "module" });
    this.#worker.onerror = () => this.#fail(`${this.#script} stopped.`);
    this.#worker.onmessage = ({ data: { id, step, result, error } }) => {
      if (error) return this.#fail(error);
      const call = this.#waiting.get(id);
      if (step) return call.onProgress?.(step);
      this.#waiting.delete(id);
      call.resolve(result);
    };
  }

  /** An `argument.picture` moves to the worker, which hands it back in its result if need be. */
  call(method, argument, onProgress) {
    this.start();
    const id = ++this.#count;
    return new Promise((resolve, reject) => {
      this.#worker?.postMessage({ id, method, argument }, pictureIn(argument));
      this.#waiting.set(id, { resolve, reject, onProgress });
    });
  }

  /** Stops for good, before the page is replaced. No call is answered any more. */
  retire() {
    this.#retired = true;
    this.#worker?.terminate();
  }

  #fail(message) {
    this.#worker.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.values()) reject(new Error(message));
    this.#waiting.clear();
  }
}

function pictureIn(value) {
  return value?.picture ? [value.picture] : [];
}
