// Runs in the page before the app, and times what the app shows.

const FRAMES_PER_SECOND = 30;

/** Resolves with the time at which the first frame that has `selector` in it has been drawn. */
function shown(selector) {
  return new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    look();
  });
}

function paste(link) {
  document.getElementById("typed").value = link;
  document.getElementById("paste-form").requestSubmit();
}

const scenes = {};
let inView;

window.probe = {
  firstVerdict: shown(".headline"),

  /** Stands in for the camera, so that the moment when a code comes into view is known. */
  useCamera(planes, codedWidth, codedHeight) {
    const format = { format: "I420", codedWidth, codedHeight, timestamp: 0 };
    for (const [name, bytes] of Object.entries(planes)) {
      scenes[name] = new VideoFrame(Uint8Array.fromBase64(bytes), format);
    }
    inView = scenes.wall;
    navigator.mediaDevices.getUserMedia = async () => {
      const track = new MediaStreamTrackGenerator({ kind: "video" });
      const writer = track.writable.getWriter();
      const timer = setInterval(() => {
        if (track.readyState === "ended") return clearInterval(timer);
        writer.write(new VideoFrame(inView, { timestamp: 1000 * performance.now() }));
      }, 1000 / FRAMES_PER_SECOND);
      return new MediaStream([track]);
    };
  },

  /** Milliseconds from the code coming into view to its domain, and to the verdict with OCR. */
  async timeCamera() {
    inView = scenes.poster;
    const start = performance.now();
    const domain = await shown(".domain");
    inView = scenes.wall;
    return [domain - start, (await shown("#result:has(.words) #work[hidden]")) - start];
  },

  async timeLink(link) {
    const start = performance.now();
    paste(link);
    return (await shown(".headline")) - start;
  },

  /** As if the link were pasted the moment that the app can take it. */
  async pasteAtLaunch(link) {
    await shown("#scanner:not([hidden])");
    paste(link);
  },

  /** The time of a fixed piece of work, which shows how large the handicap really is. */
  timeWork() {
    const start = performance.now();
    let state = 1;
    for (let step = 0; step < 2e8; step++) state = (Math.imul(state, 1664525) + 1) | 0;
    this.lastState = state;
    return performance.now() - start;
  },
};
