// The square around a code, straightened, as the context network takes it.

import { distance, fromSquare } from "./geometry.js";

const [SIDE, SPAN] = SURROUNDINGS;
const WHITE = 255;
const [MIN_SAMPLES, MAX_SAMPLES] = [2, 6];

/** Rows of grey bytes. What lies beyond the picture is white. */
export function surroundings(pixels, corners) {
  const place = fromSquare(corners);
  // Averaging keeps a large code's modules from turning into noise.
  const pixelsPerByte = Math.floor((distance(corners[0], corners[1]) * SPAN) / SIDE);
  const samples = Math.min(Math.max(pixelsPerByte, MIN_SAMPLES), MAX_SAMPLES);
  const along = (step) => ((step + 0.5) / (SIDE * samples) - 0.5) * SPAN + 0.5;
  const sums = new Float32Array(SIDE * SIDE);
  for (let row = 0; row < SIDE * samples; row++) {
    for (let column = 0; column < SIDE * samples; column++) {
      const [x, y] = place(along(column), along(row));
      // Corners lie on the edges of pixels, and interpolation counts from their centres.
      const grey = interpolated(pixels, x - 0.5, y - 0.5);
      sums[Math.floor(row / samples) * SIDE + Math.floor(column / samples)] += grey;
    }
  }
  return Uint8ClampedArray.from(sums, (sum) => sum / samples ** 2);
}

function interpolated(pixels, x, y) {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const [across, down] = [x - left, y - top];
  const upper = greyAt(pixels, left, top) * (1 - across) + greyAt(pixels, left + 1, top) * across;
  const lower =
    greyAt(pixels, left, top + 1) * (1 - across) + greyAt(pixels, left + 1, top + 1) * across;
  return upper * (1 - down) + lower * down;
}

function greyAt({ data, width, height }, x, y) {
  if (!(x >= 0 && y >= 0 && x < width && y < height)) return WHITE;
  const at = 4 * (y * width + x);
  return 0.299 * data[at] + 0.587 * data[at + 1] + 0.114 * data[at + 2];
}
