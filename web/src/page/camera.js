const WANTED = { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1080 } };

/** Shows the rear camera in `video` until `signal` aborts. Rejects as `getUserMedia` does. */
export async function openCamera(video, signal) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: WANTED });
  const [track] = stream.getVideoTracks();
  const close = () => {
    track.stop();
    if (video.srcObject === stream) video.srcObject = null;
  };
  if (signal.aborted) close();
  signal.throwIfAborted();
  signal.addEventListener("abort", close);
  video.srcObject = stream;
  await video.play();
  return new Camera(video, track);
}

class Camera {
  #video;
  #track;
  #fresh = true;

  constructor(video, track) {
    this.#video = video;
    this.#track = track;
  }

  get hasTorch() {
    return Boolean(this.#track.getCapabilities?.().torch);
  }

  setTorch(on) {
    return this.#track.applyConstraints({ ...WANTED, advanced: [{ torch: on }] });
  }

  /** Called when the camera is unplugged, or its permission withdrawn. */
  set onLost(listener) {
    this.#track.onended = listener;
  }

  /** The newest frame that has not been taken yet. */
  async frame() {
    await this.#fresh;
    this.#fresh = new Promise((resolve) => this.#video.requestVideoFrameCallback(resolve));
    return createImageBitmap(this.#video);
  }
}
