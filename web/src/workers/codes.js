// Finds and decodes codes with zxing-cpp.

import { prepareZXingModule, readBarcodes } from "zxing-wasm/reader";
import { toBase64 } from "../bytes.js";
import { serve } from "../calls.js";
import { inReadingOrder, samePlace, scaled } from "../reading/geometry.js";
import { pixelsOf } from "../reading/pixels.js";
import { surroundings } from "../reading/surroundings.js";

const GLANCE_SIDE = 960;
const MIN_TIMING = 0.8;
const TIMING_LINE = 6;
const FINDER_AND_GAP = 8;
// This takes in model 1, Micro QR and rMQR. Finder patterns are found at any angle.
const OPTIONS = { formats: ["QRCode"], textMode: "Plain", tryRotate: false };

function codeOf(result, scale = 1) {
  const { topLeft, topRight, bottomRight, bottomLeft } = result.position;
  const corners = [topLeft, topRight, bottomRight, bottomLeft].map(({ x, y }) => [x, y]);
  const code = { payload: result.text, corners: scaled(corners, 1 / scale) };
  if (result.sequenceSize >= 0) {
    const { sequenceIndex: index, sequenceSize: count, sequenceId, bytes } = result;
    code.part = { index, count, parity: Number(sequenceId), content: toBase64(bytes) };
  }
  return code;
}

/** zxing-cpp also stumbles over three round letters, between which no modules alternate. */
function hasTiming({ symbol: { data, width, height } }) {
  const steps = width - 2 * FINDER_AND_GAP;
  if (width !== height || steps <= 0) return false;
  let [across, down] = [0, 0];
  for (let at = FINDER_AND_GAP; at < width - FINDER_AND_GAP; at++) {
    const light = at % 2 === 1;
    across += data[TIMING_LINE * width + at] > 0 === light;
    down += data[at * width + TIMING_LINE] > 0 === light;
  }
  return Math.max(across, down) / steps >= MIN_TIMING;
}

/** A quick look at a frame of the camera; at full size if `closely`. */
async function glance(_, { picture, closely }) {
  const { pixels, scale } = pixelsOf(picture, closely ? Infinity : GLANCE_SIDE);
  const results = await readBarcodes(pixels, { ...OPTIONS, tryHarder: false });
  return { picture, codes: inReadingOrder(results.map((result) => codeOf(result, scale))) };
}

/** Every code, the `known` ones too, with its surroundings; and outlines of unreadable codes. */
async function search(_, { picture, known }) {
  const { pixels } = pixelsOf(picture);
  const results = await readBarcodes(pixels, { ...OPTIONS, returnErrors: true });
  const codes = results.filter((result) => result.isValid).map((result) => codeOf(result));
  const isAmong = (some, { corners }) => some.some((code) => samePlace(code.corners, corners));
  for (const code of known) {
    const alike = codes.filter(({ payload }) => payload === code.payload);
    if (!isAmong(alike, code)) codes.push(code);
  }
  for (const code of codes) code.surroundings = toBase64(surroundings(pixels, code.corners));
  const unread = [];
  for (const result of results.filter((result) => !result.isValid && hasTiming(result))) {
    if (!isAmong([...codes, ...unread], codeOf(result))) unread.push(codeOf(result));
  }
  return { picture, codes: inReadingOrder(codes), unread: unread.map(({ corners }) => corners) };
}

const overrides = { locateFile: () => "zxing.wasm" };
serve(prepareZXingModule({ overrides, fireImmediately: true }), { glance, search });
