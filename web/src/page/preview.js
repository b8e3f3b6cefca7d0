// The picture that was judged, with its codes outlined.

import { byId } from "./dom.js";

const [WIDTH, HEIGHT] = [900, 320];
const ROOM_AROUND_CODES = 1.35;
const LINE_PIXELS = 8;
const BADGE_PIXELS = 26;

let photo;
let place;

/** Keeps the part of `picture` around the outlines, or all of it where there are none. */
export function keepPicture(picture, outlines) {
  const corners = outlines.flat();
  const extents = [picture.width, picture.height].map((side, axis) => {
    const values = corners.length ? corners.map((corner) => corner[axis]) : [0, side];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const room = corners.length ? ROOM_AROUND_CODES : 1;
    return { middle: (low + high) / 2, size: Math.min((high - low) * room, side) };
  });
  const [x, y] = extents;
  const scale = Math.min(WIDTH / x.size, HEIGHT / y.size);
  place = ([a, b]) => [WIDTH / 2 + (a - x.middle) * scale, HEIGHT / 2 + (b - y.middle) * scale];
  photo = new OffscreenCanvas(WIDTH, HEIGHT);
  const context = photo.getContext("2d");
  const area = [...place([0, 0]), picture.width * scale, picture.height * scale];
  context.imageSmoothingQuality = "medium";
  context.fillStyle = "white";
  context.fillRect(...area);
  context.drawImage(picture, ...area);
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
