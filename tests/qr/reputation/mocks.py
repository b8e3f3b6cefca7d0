"""Web servers on loopback, which answer with the very bytes that a test gives them."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(body=b"", status=200, **headers):
    """A whole HTTP response. A header that is None is left out."""
    body = body.encode() if isinstance(body, str) else body
    headers = {"Content_Length": len(body), **headers}
    lines = [f"{k.replace('_', '-')}: {v}\r\n" for k, v in headers.items() if v is not None]
    return f"HTTP/1.1 {status} Mock\r\n{''.join(lines)}\r\n".encode() + body


@contextmanager
def mock_server(respond, tls=None):
    """Gives the port. `respond(request)` returns the response, or yields its pieces."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            with suppress(OSError):
                super().handle()

        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            pieces = respond(self)
            for piece in [pieces] if isinstance(pieces, bytes) else pieces:
                self.wfile.write(piece)

        do_POST = do_GET  # noqa: N815 - the name that http.server looks for

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()
