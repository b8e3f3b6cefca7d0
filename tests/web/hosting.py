"""The built phone app on a plain static host, and a camera for Chromium to show it."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image, ImageOps

ROOT = Path(__file__).parents[2]
POSTER = ROOT / "examples" / "poster.jpg"
FRAME = (1080, 1920)


def build(folder, *options):
    subprocess.run([ROOT / "scripts" / "build-phone", folder, *options], check=True)
    return folder


class Host:
    """Serves `folder` on loopback, below a path, with no header but the type of each file."""

    def __init__(self, folder):
        self.folder = folder
        self.requests = []
        """The method and path of each."""
        self.bytes_sent = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self, folder))
        self.address = f"http://127.0.0.1:{self._server.server_port}/app/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, host, folder, *connection):
        self._host = host
        super().__init__(*connection, directory=folder)

    def translate_path(self, path):
        return super().translate_path(path.removeprefix("/app"))

    def send_header(self, keyword, value):
        if keyword == "Content-Length":
            self._host.bytes_sent += int(value)
        super().send_header(keyword, value)

    def log_request(self, *_):
        self._host.requests.append((self.command, self.path))

    def log_message(self, *_):
        pass


class Camera:
    """Chromium's fake camera plays a file, which it opens anew whenever the camera starts."""

    def __init__(self, folder):
        self._file = Path(folder) / "camera.mjpeg"
        self.flags = (
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-video-capture={self._file}",
        )
        self.show(None)

    def show(self, picture):
        """A picture's file, or with None an empty wall."""
        if picture is None:
            frame = Image.new("RGB", (320, 240), "grey")
        else:
            frame = ImageOps.pad(Image.open(picture).convert("RGB"), FRAME, color="grey")
        # The old file may still be playing.
        self._file.unlink(missing_ok=True)
        frame.save(self._file, "JPEG", quality=90)
