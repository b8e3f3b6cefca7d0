"""The detectors that are served. Each needs an entry here, and `static/views/NAME.js`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from vedette.core.report import Reason, Report
from vedette.ddos import results as ddos_results
from vedette.essay import results as essay_results
from vedette.malware import results as malware_results
from vedette.qr import results as qr_results
from vedette.server import ddos, essay, malware, qr, video
from vedette.server.qr_requests import QrCheck
from vedette.server.settings import Scanning
from vedette.server.shown import Shown, shown_report
from vedette.video import results as video_results


class NoOptions(BaseModel):
    """A scan that takes nothing but its file."""


@dataclass(frozen=True)
class Verb:
    """One route, `POST /v1/DETECTOR/VERB`. Its functions run in a worker.

    `scan` takes a file, with `options` in the query. `check` takes `options` as a JSON body.
    """

    summary: str
    load: Callable[[Scanning], Any]
    """Makes what holds the models, once in each worker."""
    run: Callable[[Any, Any, Any], Report[Any]]
    """Is given what `load` made, the `Input` and the options."""
    options: type[BaseModel] = NoOptions
    show: Callable[[Any, Any, Any], Shown] | None = None
    """Takes the place of `run` for the web page, where that needs more than the report."""
    run_many: Callable[[Any, list[str]], Iterable[Report[Any]]] | None = None
    """Adds the route `VERB-many`, which takes a list of payloads."""

    def shown(self, *arguments: Any) -> Shown:
        """The answer for the web page."""
        return self.show(*arguments) if self.show else shown_report(self.run(*arguments))


@dataclass(frozen=True)
class Detector:
    """What the server needs to know of a detector."""

    details: Any
    """The type of its reports' `details`."""
    unreadable: Callable[[str, Reason], Report[Any]]
    verbs: dict[str, Verb]


DETECTORS = {
    "qr": Detector(
        qr_results.Details[qr_results.Code],
        qr_results.unreadable_report,
        {
            "scan": Verb(
                "Judge every QR code in a picture, document or mail",
                qr.load_scanner,
                lambda scanner, item, _: scanner.scan(item),
                show=qr.show_scan,
            ),
            "check": Verb(
                "Judge a link or other payload, without opening it",
                qr.load_checker,
                qr.check,
                QrCheck,
                qr.show_check,
                lambda checker, payloads: checker.check_many(payloads),
            ),
        },
    ),
    "ddos": Detector(
        ddos_results.Details,
        ddos_results.unreadable_report,
        {
            "scan": Verb(
                "List the DDoS attacks in a capture or a flow table",
                ddos.load_scanner,
                ddos.scan,
                ddos.DdosScan,
                ddos.show_scan,
            )
        },
    ),
    "malware": Detector(
        malware_results.Details,
        malware_results.unreadable_report,
        {
            "scan": Verb(
                "Name a file's malware family, or say that none fits",
                malware.load_scanner,
                malware.scan,
                show=malware.show_scan,
            )
        },
    ),
    "video": Detector(
        video_results.Details,
        video_results.unreadable_report,
        {
            "scan": Verb(
                "List the unusual events in a fixed camera's video",
                video.load_scanner,
                video.scan,
                video.VideoScan,
                video.show_scan,
            )
        },
    ),
    "essay": Detector(
        essay_results.Details,
        essay_results.unreadable_report,
        {
            "scan": Verb(
                "Judge an essay, or a ZIP or table of essays",
                essay.load_scanner,
                essay.scan,
                essay.EssayScan,
                essay.show_scan,
            ),
            "check": Verb(
                "Judge the text of an essay",
                essay.load_scanner,
                essay.check,
                essay.EssayCheck,
                essay.show_check,
            ),
        },
    ),
}
