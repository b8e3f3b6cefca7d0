// The picture that was judged, with its codes outlined.

import { byId } from "./dom.js";

const [WIDTH, HEIGHT] = [900, 320];
/** How much more than the codes is shown: less where the picture then fills the frame. */
const [USUAL_ROOM, LEAST_ROOM] = [1.35, 1.15];
const LINE_PIXELS = 8;
const BADGE_PIXELS = 26;

let photo;
let place;

/** Keeps the part of `picture` around the outlines, or all of it where there are none. */
export function keepPicture(picture, outlines) {
  const corners = outlines.flat();
  const [x, y] = [
    [picture.width, WIDTH],
    [picture.height, HEIGHT],
  ].map(([side, view], axis) => {
    const values = corners.length ? corners.map((corner) => corner[axis]) : [0, side];
    return { side, view, low: Math.min(...values), high: Math.max(...values) };
  });
  const closest = Math.min(...[x, y].map(({ view, low, high }) => view / (high - low)));
  const filling = Math.max(WIDTH / x.side, HEIGHT / y.side);
  const roomy = corners.length ? closest / USUAL_ROOM : closest;
  const scale = filling <= closest / LEAST_ROOM ? Math.max(roomy, filling) : roomy;
  const [left, top] = [x, y].map((extent) => offsetOf(extent, scale));
  place = ([a, b]) => [left + a * scale, top + b * scale];
  photo = new OffscreenCanvas(WIDTH, HEIGHT);
  const context = photo.getContext("2d");
  const area = [...place([0, 0]), picture.width * scale, picture.height * scale];
  context.imageSmoothingQuality = "medium";
  context.fillStyle = "white";
  context.fillRect(...area);
  context.drawImage(picture, ...area);
}

/** Centres the codes along one axis, as far as the picture reaches. */
function offsetOf({ side, view, low, high }, scale) {
  const spare = view - side * scale;
  if (spare >= 0) return spare / 2;
  return Math.min(Math.max((view - (low + high) * scale) / 2, spare), 0);
}

export function forgetPicture() {
  photo = undefined;
  Object.assign(byId("preview"), { width: WIDTH, height: HEIGHT });
}

/** `marks` have `outlines`, a `sign` and the `colours` of their level. */
export function drawPreview(marks) {
  if (!photo) return;
  const context = byId("preview").getContext("2d");
  context.drawImage(photo, 0, 0);
  Object.assign(context, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  context.font = `bold ${1.3 * BADGE_PIXELS}px system-ui`;
  for (const { outlines, sign, colours } of marks) {
    for (const outline of outlines) drawOutline(context, outline.map(place), sign, colours);
  }
}

function drawOutline(context, corners, sign, [fill, ink]) {
  context.beginPath();
  for (const corner of corners) context.lineTo(...corner);
  context.closePath();
  Object.assign(context, { strokeStyle: "white", lineWidth: 2 * LINE_PIXELS }).stroke();
  Object.assign(context, { strokeStyle: fill, lineWidth: LINE_PIXELS }).stroke();
  if (!sign) return;
  context.beginPath();
  context.arc(...corners[0], BADGE_PIXELS, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill }).fill();
  Object.assign(context, { fillStyle: ink }).fillText(sign, ...corners[0]);
}
