"""The routes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from fastapi import FastAPI, File, Query, Request, Response, Security, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from vedette import __version__
from vedette.qr.reputation.home import StoreError
from vedette.qr.reputation.local import local_lists
from vedette.server.access import Access
from vedette.server.detectors import DETECTORS
from vedette.server.gate import Gate, refusal
from vedette.server.schemas import Health, Payloads, refusals, report_schema
from vedette.server.service import Service
from vedette.server.settings import Settings
from vedette.server.work import Task

_STATIC = Path(__file__).parent / "static"
_MOST_FAULTS_TOLD = 5
_DESCRIPTION = (
    "Private threat detection. Each scan or check answers 200 with a report, even where the input "
    "cannot be read: look at its status and level. Nothing that is sent is logged or opened."
)

# Starlette moves an upload to a temporary file past this size, and with 0 never does.
MultiPartParser.spool_max_size = 0
# Its warnings quote bytes of the upload.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def create_app(settings: Settings, service: Service) -> FastAPI:
    """The ASGI app, in front of workers that are running."""
    app = FastAPI(
        title="Vedette",
        version=__version__,
        description=_DESCRIPTION,
        # FastAPI's own pages load from a CDN, and its telemetry would export errors.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        form_limits={"max_files": 1, "max_fields": 16},
        redirect_slashes=False,
        exception_handlers={RequestValidationError: _invalid},
    )
    # The gate enforces the token, before any body is read. This only tells OpenAPI of it.
    bearer = HTTPBearer(auto_error=False, description="The server's VEDETTE_TOKEN.")
    protected = [Security(bearer)] if settings.token else []
    lanes = {}
    for name, detector in DETECTORS.items():
        schema = report_schema(name, detector)
        for verb in detector.verbs:
            for prefix, for_page in (("v1", False), ("page", True)):
                path = f"/{prefix}/{name}/{verb}"
                lanes[path] = service.lanes[verb]
                app.post(
                    path,
                    operation_id=f"{name}_{verb}",
                    summary=detector.verbs[verb].summary,
                    response_model=schema,
                    response_description="The report.",
                    responses=refusals(400, 401, 403, 408, 413, 422, 503),
                    dependencies=protected,
                    include_in_schema=not for_page,
                )(_endpoint(service, name, verb, for_page=for_page))
            if detector.verbs[verb].run_many:
                path = f"/v1/{name}/{verb}-many"
                lanes[path] = service.lanes[verb]
                app.post(
                    path,
                    operation_id=f"{name}_{verb}_many",
                    summary="Judge a list of payloads, much faster than one at a time",
                    response_model=GenericAlias(list, schema),
                    response_description="A report for each payload, in order.",
                    responses=refusals(400, 401, 403, 408, 413, 422, 503),
                    dependencies=protected,
                )(_list_endpoint(service, name, verb))
    _add_monitoring(app, service, protected)
    _add_pages(app, settings)
    app.add_middleware(Gate, Access(settings), lanes, service.metrics)
    return app


def _endpoint(
    service: Service, detector: str, verb: str, *, for_page: bool
) -> Callable[..., Awaitable[Response]]:
    options_type: Any = DETECTORS[detector].verbs[verb].options

    async def respond(request: Request, task: Task) -> Response:
        # With the body read, the next message can only say that the client has left.
        body = await service.answer(verb, task, request.receive)
        return Response(body, media_type="application/json")

    async def scan(
        request: Request,
        file: Annotated[UploadFile, File(description="Its kind is told by its content.")],
        options: Annotated[options_type, Query()],
    ) -> Response:
        content = await file.read()
        await file.close()
        if len(content) > service.max_bytes:
            raise HTTPException(413, service.lanes[verb].too_large)
        name = file.filename or "(upload)"
        return await respond(request, Task(name, content, detector, options, for_page))

    async def check(request: Request, options: options_type) -> Response:
        # A payload may hold a secret, which the page must not show.
        name = "What you typed" if for_page else getattr(options, "payload", "(text)")
        return await respond(request, Task(name, b"", detector, options, for_page))

    return scan if verb == "scan" else check


def _list_endpoint(
    service: Service, detector: str, verb: str
) -> Callable[..., Awaitable[Response]]:
    async def check_many(request: Request, asked: Payloads) -> Response:
        task = Task("(list)", b"", detector, payloads=asked.payloads)
        body = await service.answer(verb, task, request.receive)
        return Response(body, media_type="application/json")

    return check_many


def _add_monitoring(app: FastAPI, service: Service, protected: list[Any]) -> None:
    @app.get(
        "/healthz",
        operation_id="health",
        summary="Say whether the server is ready",
        response_description="The models are loaded, and the feeds and lists can be read.",
        responses=refusals(403, 503),
    )
    async def health() -> Health:
        if not all(lane.crew.ready for lane in service.lanes.values()):
            raise HTTPException(503, "The workers are starting.", {"Retry-After": "1"})
        try:
            await asyncio.to_thread(local_lists)
        except StoreError:
            # Anyone may ask here, and the error names the user's files.
            message = "A feed or list cannot be read; `vedette qr feeds list` names it."
            raise HTTPException(503, message) from None
        return Health(status="ok", version=__version__)

    @app.get(
        "/metrics",
        operation_id="metrics",
        summary="Give counts and timings to Prometheus",
        response_class=PlainTextResponse,
        response_description="Prometheus's text format.",
        responses={
            status: {"description": told["description"], "content": {"application/json": {}}}
            for status, told in refusals(401, 403).items()
        },
        dependencies=protected,
    )
    async def metrics() -> Response:
        for verb, lane in service.lanes.items():
            service.metrics.in_flight.labels(verb).set(lane.taken)
            service.metrics.workers.labels(verb).set(lane.crew.ready)
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _add_pages(app: FastAPI, settings: Settings) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def index() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(_STATIC / "reference.html")

    @app.get("/page/detectors", include_in_schema=False)
    async def detectors() -> dict[str, object]:
        return {
            "detectors": [name for name in DETECTORS if (_STATIC / f"views/{name}.js").exists()],
            "needs_token": settings.token is not None,
            "max_bytes": settings.scanning.limits.max_bytes,
        }

    @app.get("/page/token", include_in_schema=False, status_code=204)
    async def token() -> None:
        """Only a request with the right token gets past the gate to here."""

    app.mount("/static", StaticFiles(directory=_STATIC))


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Say what is wrong and where. FastAPI's own answer would repeat the input."""
    is_scan = request.url.path.endswith("/scan")
    if is_scan and any(fault["loc"][0] == "body" for fault in error.errors()):
        message = "Send a multipart form whose field `file` is a file, as curl -F file=@PATH does."
        return refusal(HTTPException(422, message))
    if isinstance(error.body, bytes):
        return refusal(HTTPException(422, "Send JSON, with Content-Type: application/json."))
    faults = (
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        for fault in error.errors()[:_MOST_FAULTS_TOLD]
    )
    return refusal(HTTPException(422, " ".join(faults).encode(errors="replace").decode()))
