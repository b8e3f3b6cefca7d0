let context;

/** A bitmap's pixels on white, shrunk so that its longer side is at most `maxSide`. */
export function pixelsOf(picture, maxSide = Infinity) {
  const scale = Math.min(1, maxSide / Math.max(picture.width, picture.height));
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  if (context?.canvas.width !== width || context.canvas.height !== height) {
    context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  }
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  // Plain interpolation skips pixels when it shrinks by more than half.
  context.imageSmoothingQuality = scale < 0.5 ? "medium" : "low";
  context.drawImage(picture, 0, 0, width, height);
  return { pixels: context.getImageData(0, 0, width, height), scale };
}
