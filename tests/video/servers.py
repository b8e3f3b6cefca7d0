"""Real servers on loopback: RTSP (MediaMTX), MQTT (Mosquitto) and HTTP."""

import getpass
import json
import math
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest

from vedette.video.reading.streams import Patience

LOGIN = "viewer:s3cret@word"
AMPLE_SECONDS = 120
"""For waits that only a fault makes long."""
UNHURRIED = Patience(AMPLE_SECONDS, 0.05, 0.2, behind=math.inf, hopeless=math.inf)


def wait_until(condition, seconds=AMPLE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def free_port():
    """A port that a server may take. On Linux it stays bound, so that no other test is given it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    if sys.platform == "linux":
        holder.detach()
    holder.close()
    return port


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
def rtsp_server(folder, port, tls_port=None, certificate=None):
    """Gives an address without a path. Reading takes `LOGIN`; publishing takes none."""
    user, password = LOGIN.split(":")
    settings = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
        "writeQueueSize": 8192,
        **dict.fromkeys(("readTimeout", "writeTimeout"), f"{AMPLE_SECONDS}s"),
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": user, "pass": password, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    if certificate:
        settings |= {"rtspEncryption": "optional", "rtspsAddress": f"127.0.0.1:{tls_port}"}
        settings |= dict.fromkeys(("rtspServerKey", "rtspServerCert"), str(certificate))
    (file := folder / "mediamtx.yml").write_text(json.dumps(settings))
    with _running("mediamtx", "micromamba install -c conda-forge mediamtx", tls_port or port, file):
        yield f"rtsp://{LOGIN}@127.0.0.1:{port}"


@contextmanager
def camera(address, paths, speed=1.0):
    """Plays files to the server at `speed` times their own pace, and then stays connected."""
    started, done = threading.Event(), threading.Event()

    def play():
        target = address.replace(f"{LOGIN}@", "")
        with (
            suppress(av.FFmpegError),
            av.open(
                target, "w", "rtsp", {"rtsp_transport": "tcp"}, timeout=AMPLE_SECONDS
            ) as server,
        ):
            track, begun, offset = None, time.monotonic(), 0
            for path in paths:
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
            done.wait()

    thread = threading.Thread(target=play)
    thread.start()
    try:
        assert started.wait(AMPLE_SECONDS)
        yield address
    finally:
        done.set()
        thread.join()


@contextmanager
def broker(folder, *, anonymous=True, tls_port=None, certificate=None):
    """Gives the plain port of an MQTT broker."""
    port = free_port()
    settings = f"listener {port} 127.0.0.1\nallow_anonymous {str(anonymous).lower()}\n"
    if certificate:
        # Started by root, it would become a user who cannot read the certificate.
        settings += f"user {getpass.getuser()}\nlistener {tls_port} 127.0.0.1\n"
        settings += f"certfile {certificate}\nkeyfile {certificate}\n"
    (file := folder / "mosquitto.conf").write_text(settings)
    with _running("mosquitto", "apt-get install mosquitto", tls_port or port, "-c", file):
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
        assert ready.wait(AMPLE_SECONDS)
        yield heard
    finally:
        client.disconnect()
        client.loop_stop()


@contextmanager
def webhook(*statuses, certificate=None):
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
        scheme = "https" if certificate else "http"
        server.heard, server.address = [], f"{scheme}://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
