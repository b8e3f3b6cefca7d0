const MAX_MEGABYTES = 200;
const MAX_MEGAPIXELS = 210;
/** An iPhone refuses a canvas much larger. */
const KEPT_PIXELS = 13_000_000;
/** Drawings, and codes saved at a pixel a module, are enlarged to this. */
const LEAST_SIDE = 400;
const UNREADABLE = "That file is damaged, or is no picture this browser knows. Try a screenshot.";

/** Its message is for the user. */
export class PictureError extends Error {}

/** A file as an upright bitmap. */
export async function openPicture(file) {
  if (file.size > MAX_MEGABYTES * 1e6) {
    throw new PictureError(`That file is over ${MAX_MEGABYTES} MB. Choose a smaller picture.`);
  }
  // An <img> tells its size before it is decoded, and takes every format that the browser knows.
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
    return await bitmapOf(image, file);
  } catch (error) {
    if (error instanceof PictureError) throw error;
    throw new PictureError(UNREADABLE);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

async function bitmapOf(image, file) {
  const { naturalWidth: width, naturalHeight: height } = image;
  if (width * height > MAX_MEGAPIXELS * 1e6) {
    throw new PictureError(`That picture has over ${MAX_MEGAPIXELS} megapixels. Try a screenshot.`);
  }
  const enlarged = Math.ceil(LEAST_SIDE / Math.max(width, height));
  const scale = Math.min(enlarged, Math.sqrt(KEPT_PIXELS / (width * height)));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const context = canvas.getContext("2d");
  context.imageSmoothingEnabled = scale < 1;
  context.imageSmoothingQuality = "high";
  // An <img> would pass off the first half of a file as all of it, but only it can draw SVG.
  const whole = file.type === "image/svg+xml" ? image : await createImageBitmap(file);
  context.drawImage(whole, 0, 0, canvas.width, canvas.height);
  whole.close?.();
  return canvas.transferToImageBitmap();
}
