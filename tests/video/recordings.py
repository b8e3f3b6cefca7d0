"""Synthetic footage as files. `python -m tests.video.recordings` rewrites the examples."""

from fractions import Fraction
from pathlib import Path

import av

from tests.video.footage import film

EXAMPLES = Path(__file__).parents[2] / "examples"
MILLISECOND = Fraction(1, 1000)
QUICK = {"preset": "ultrafast", "crf": "20", "g": "10"}


def record(path, frames, *, fps=10, codec="libx264", options=QUICK, rotation=0, **container):
    """Encode frames, each at its own time, and return the path."""
    with av.open(str(path), "w", container_options=container) as file:
        track = file.add_stream(codec, fps, dict(options) if codec == "libx264" else {})
        encoder = track.codec_context
        encoder.thread_count = 1
        tick = Fraction(1, fps) if path.suffix in (".avi", ".h264") else MILLISECOND
        encoder.time_base = tick
        if codec == "mjpeg":
            encoder.pix_fmt = "yuvj420p"
        if rotation:
            track.set_display_rotation(rotation)
        for frame in frames:
            if not encoder.is_open:
                encoder.height, encoder.width = frame.pixels.shape[:2]
            layout = "gray" if frame.pixels.ndim == 2 else "rgb24"
            picture = av.VideoFrame.from_ndarray(frame.pixels, layout)
            picture.pts, picture.time_base = round(frame.seconds / tick), tick
            file.mux(track.encode(picture))
        file.mux(track.encode(None))
    return path


if __name__ == "__main__":
    small = {"preset": "slow", "crf": "24"}
    look = {"size": (360, 240), "colour": True}
    record(EXAMPLES / "yard-normal.mp4", film(30, **look), options=small)
    incidents = {"runner": (21, 25), "covered": (34, 37)}
    record(EXAMPLES / "yard.mp4", film(45, seed=1, **incidents, **look), options=small)
