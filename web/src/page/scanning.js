// The steps from a frame, a picture or a typed link to what the judgement says about it.

import { Remote } from "../calls.js";

const judge = new Remote("judge.js");
const codes = new Remote("codes.js");
const words = new Remote("words.js");

/** Small codes need every pixel, which takes too long to do for each frame. */
const CLOSE_LOOK_EVERY = 6;
/** WebAssembly is compiled as it first runs, which is better done before a code is in view. */
const REHEARSAL = { typed: "https://rehearsal.example/a" };

let prepared;

export function startJudge() {
  judge.start();
}

/** Loads what a picture will need, the most urgent first. A failure shows when it is needed. */
export function prepareForPictures() {
  prepared ??= judge.call("judge", REHEARSAL).then(
    () => words.start(),
    () => {},
  );
  codes.start();
}

export function retireWorkers() {
  for (const worker of [judge, codes, words]) worker.retire();
}

export function judgeTyped(typed) {
  return judge.call("judge", { typed });
}

/** The first frame that shows a code, and its codes. */
export async function watch(camera, signal) {
  for (let count = 1; ; count++) {
    const closely = count % CLOSE_LOOK_EVERY === 0;
    const seen = await codes.call("glance", { picture: await camera.frame(), closely });
    if (seen.codes.length && !signal.aborted) return seen;
    seen.picture.close();
    signal.throwIfAborted();
  }
}

/**
 * Judges a picture in stages, each of which knows more: the codes `known` from a glance, all its
 * codes, and those with their words and surroundings. Only the last is not pending.
 */
export async function judgePicture(picture, known, signal, { onResult, onPicture, onProgress }) {
  const report = async (found, lines, state) => {
    const shown = state === "pending" ? found.codes.map(withoutSurroundings) : found.codes;
    const { unread } = found;
    const result = await judge.call("judge", { codes: shown, unread, lines, words: state });
    signal.throwIfAborted();
    onResult({ ...result, unread });
  };
  if (known.length) await report({ codes: known, unread: [] }, [], "pending");
  const found = await codes.call("search", { picture, known });
  signal.throwIfAborted();
  onPicture(found);
  await report(found, [], "pending");
  if (!found.codes.length) return found.picture.close();

  judge.call("expectWords").catch(() => {});
  signal.addEventListener("abort", () => words.call("abandon").catch(() => {}));
  const outlines = [...found.codes.map(({ corners }) => corners), ...found.unread];
  const progress = (step) => signal.aborted || onProgress(step);
  const read = await words.call("read", { picture: found.picture, outlines }, progress).then(
    ({ lines, complete }) => [lines, complete ? "read" : "too_many"],
    () => [[], "failed"],
  );
  signal.throwIfAborted();
  await report(found, ...read);
}

function withoutSurroundings({ surroundings, ...code }) {
  return code;
}
