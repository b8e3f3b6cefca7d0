"""What every request passes through, before and after its route."""

import logging
import time
import traceback
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vedette.server.access import Access
from vedette.server.lanes import Body, Lane
from vedette.server.metrics import Metrics

log = logging.getLogger("vedette.server")

_PUBLIC = frozenset({"/", "/docs", "/healthz", "/openapi.json", "/page/detectors"})
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


def refusal(error: HTTPException) -> Response:
    """Every error is `{"detail": "A sentence."}`."""
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


class Gate:
    """ASGI middleware for access, bounds, headers and counts. `lanes` is keyed by path."""

    def __init__(
        self, app: ASGIApp, access: Access, lanes: Mapping[str, Lane], metrics: Metrics
    ) -> None:
        self._app, self._access, self._lanes, self._metrics = app, access, lanes, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            # No route takes a WebSocket, so this is only ever the server starting or stopping.
            await self._app(scope, receive, send)
            return
        path, headers, start = scope["path"], Headers(scope=scope), time.perf_counter()
        body, lane = Body(headers, receive), self._lanes.get(path)
        answered = False

        async def answer(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                await body.discard()
                closing = [(b"connection", b"close")] if body.unfinished else []
                message["headers"] = [*message["headers"], *_HEADERS, *closing]
                self._count(path if lane else "other", message["status"], start)
            await send(message)

        try:
            self._access.check(headers, public=path in _PUBLIC or path.startswith("/static/"))
            if lane is None or scope["method"] != "POST":
                await self._app(scope, receive, answer)
            else:
                with lane.place():
                    await self._app(scope, body.bounded(lane), answer)
        except HTTPException as error:
            await refusal(error)(scope, receive, answer)
        except Exception as error:  # noqa: BLE001 - its message may quote what was scanned
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
            if not answered:
                await refusal(HTTPException(500, "The server failed."))(scope, receive, answer)

    def _count(self, route: str, status: int, start: float) -> None:
        self._metrics.requests.labels(route, status).inc()
        if status == 200 and route in self._lanes:
            self._metrics.seconds.labels(route).observe(time.perf_counter() - start)
