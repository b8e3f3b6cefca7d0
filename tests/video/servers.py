"""Real servers on loopback: RTSP (MediaMTX), MQTT (Mosquitto) and HTTP."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest

LOGIN = "viewer:s3cret@word"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(program, install, port, *arguments):
    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{program} is not on PATH; run: {install}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([path, *map(str, arguments)], **quiet) as process:
        try:
            wait_until(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None
            yield
        finally:
            process.kill()


@contextmanager
def rtsp_server(folder, port):
    """Gives an address without a path. Reading takes `LOGIN`; publishing takes none."""
    user, password = LOGIN.split(":")
    settings = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
        "writeQueueSize": 8192,
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": user, "pass": password, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    (file := folder / "mediamtx.yml").write_text(json.dumps(settings))
    with _running("mediamtx", "micromamba install -c conda-forge mediamtx", port, file):
        yield f"rtsp://{LOGIN}@127.0.0.1:{port}"


@contextmanager
def camera(address, path, speed=1.0):
    """Plays a file to the server, over and over, at `speed` times its own pace."""
    started, done = threading.Event(), threading.Event()

    def play():
        target = address.replace(f"{LOGIN}@", "")
        with (
            suppress(av.FFmpegError),
            av.open(target, "w", "rtsp", {"rtsp_transport": "tcp"}, timeout=30) as server,
        ):
            track, begun, offset = None, time.monotonic(), 0
            while not done.is_set():
                with av.open(str(path)) as file:
                    source = file.streams.video[0]
                    track = track or server.add_stream_from_template(source)
                    for packet in (packet for packet in file.demux(source) if packet.size):
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        due = begun + packet.dts * Fraction(source.time_base) / speed
                        if done.wait(max(0, due - time.monotonic())):
                            return
                        packet.stream = track
                        server.mux(packet)
                        started.set()
                    offset += source.duration

    thread = threading.Thread(target=play)
    thread.start()
    try:
        assert started.wait(30)
        yield address
    finally:
        done.set()
        thread.join()


@contextmanager
def broker(folder, *, anonymous=True):
    """Gives the port of an MQTT broker."""
    port = free_port()
    settings = f"listener {port} 127.0.0.1\nallow_anonymous {str(anonymous).lower()}\n"
    (file := folder / "mosquitto.conf").write_text(settings)
    with _running("mosquitto", "apt-get install mosquitto", port, "-c", file):
        yield port


@contextmanager
def subscribed(port):
    """Gives the list that each (topic, message) goes to."""
    from paho.mqtt.client import CallbackAPIVersion, Client

    heard, ready = [], threading.Event()
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_connect = lambda *_: client.subscribe("#", qos=1)
    client.on_subscribe = lambda *_: ready.set()
    client.on_message = lambda _, __, got: heard.append((got.topic, json.loads(got.payload)))
    client.connect("127.0.0.1", port)
    client.loop_start()
    try:
        assert ready.wait(30)
        yield heard
    finally:
        client.disconnect()
        client.loop_stop()


@contextmanager
def webhook(*statuses):
    """Answers with each status in turn, then with 204. `.heard` has (path, headers, message)."""
    answers = list(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.heard.append((self.path, self.headers, json.loads(body or "null")))
            self.send_response(answers.pop(0) if answers else 204)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST  # noqa: N815 - the library's name

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
