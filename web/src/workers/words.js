// Reads the words around codes with PP-OCR.

import {
  DetectionService,
  RecognitionService,
  getTextDetectionPresetOptions,
  getTextRecognitionPresetOptions,
  normalizeInputToRgb,
} from "paddleocr";
import { serve } from "../calls.js";
import { centre, distance, inReadingOrder, scaled } from "../reading/geometry.js";
import { pixelsOf } from "../reading/pixels.js";
import { loadNetwork, ort } from "./onnx.js";

const READING_SIDE = 1920;
const DETECTION_SIDE = 736;
/** The total length of the lines read in one picture, in their own heights: about 2,500 letters. */
const MAX_LINE_HEIGHTS = 1000;
const [MIN_CONFIDENCE, SURE] = [0.5, 0.9];
const COVER_GROWTH = 1.04;

// Any later message means that nobody waits for the picture in hand.
let messages = 0;
self.addEventListener("message", () => messages++);
let answered = 0;

async function start() {
  const detector = new DetectionService(ort, await loadNetwork("ocr-lines.onnx"), {
    ...getTextDetectionPresetOptions("PP-OCRv6_small_det"),
    limitType: "max",
    maxSideLength: DETECTION_SIDE,
  });
  const recognizer = new RecognitionService(ort, await loadNetwork("ocr-letters.onnx"), {
    ...getTextRecognitionPresetOptions("PP-OCRv6_small_rec"),
    charactersDictionary: await (await fetch("ocr-alphabet.json")).json(),
    imageWidth: 48,
  });
  return { detector, recognizer };
}

/** The picture with its codes painted over, since they look like letters. */
function withoutCodes(picture, outlines) {
  const { pixels, scale } = pixelsOf(picture, READING_SIDE);
  const context = new OffscreenCanvas(pixels.width, pixels.height).getContext("2d", {
    willReadFrequently: true,
  });
  context.putImageData(pixels, 0, 0);
  for (const outline of outlines.map((corners) => scaled(corners, scale))) {
    const [x, y] = centre(outline);
    const grown = outline.map(([a, b]) => [x + (a - x) * COVER_GROWTH, y + (b - y) * COVER_GROWTH]);
    context.fillStyle = `rgb(${context.getImageData(...grown[0], 1, 1).data.slice(0, 3)})`;
    context.beginPath();
    for (const corner of grown) context.lineTo(...corner);
    context.fill();
  }
  const { data, width, height } = context.getImageData(0, 0, pixels.width, pixels.height);
  return { image: normalizeInputToRgb({ data: new Uint8Array(data.buffer), width, height }), scale };
}

/** One at a time, since the library pads every line of a batch to the longest. */
async function readLine(recognizer, image, box, turned) {
  const read = async (upsideDown) => {
    const points = upsideDown ? [...box.points.slice(2), ...box.points.slice(0, 2)] : box.points;
    return { ...(await recognizer.run(image, [{ ...box, points }]))[0], turned: upsideDown };
  };
  const first = await read(turned);
  if (first.confidence >= SURE) return first;
  const second = await read(!turned);
  return second.confidence >= SURE ? second : first;
}

/** The lines of text, and whether those are all. The nearest to a code are read first. */
async function read({ detector, recognizer }, { picture, outlines }, progress) {
  const turn = ++answered;
  const abandoned = () => new Promise((resolve) => setTimeout(() => resolve(messages > turn)));
  if (await abandoned()) return { lines: [], complete: false };
  const { image, scale } = withoutCodes(picture, outlines);
  picture.close();
  const found = (await detector.run(image)).map((box) => {
    const corners = scaled(box.points.map(({ x, y }) => [x, y]), 1 / scale);
    const gaps = outlines.map((outline) => distance(centre(outline), centre(corners)));
    return { box, corners, gap: Math.min(...gaps) };
  });
  const lines = [];
  let [budget, turned, done] = [MAX_LINE_HEIGHTS, false, 0];
  for (const { box, corners } of found.sort((a, b) => a.gap - b.gap)) {
    if (budget < 0 || (await abandoned())) break;
    progress({ done, total: found.length });
    const line = await readLine(recognizer, image, box, turned);
    if (line.confidence >= MIN_CONFIDENCE) lines.push({ text: line.text.trim(), corners });
    const shape = distance(corners[0], corners[1]) / distance(corners[0], corners[3]);
    budget -= Math.max(shape, 1 / shape);
    turned = line.turned;
    done++;
  }
  return { lines: inReadingOrder(lines), complete: done === found.length };
}

serve(start(), { read, abandon: () => void answered++ });
