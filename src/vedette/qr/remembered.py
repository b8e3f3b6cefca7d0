"""Reports in the verdict cache: all that one depends on, and the way there and back."""

import json
import os
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from vedette import __version__
from vedette.core.report import Reason, Status
from vedette.qr.judging.verdict import Label
from vedette.qr.reputation.cache import BLOCK_SECONDS, OTHER_SECONDS, Cache
from vedette.qr.results import Code, ScanReport, scan_report

_LIBRARIES = """PIL ada_url compressed_rtf cv2 numpy olefile onnxruntime pi_heif publicsuffixlist
pypdfium2 pyzipper rapidocr resvg_py selectolax zxingcpp""".split()
_PACKAGE = Path(__file__).parents[1]

CACHE = Cache()


def subject_of(sha256: str, *settings: str) -> bytes:
    """Names an input, the code that reads it, and the models, lists and options in `settings`."""
    return "\0".join((sha256, _program(), *settings)).encode()


def recall(subject: bytes, name: str, sha256: str) -> ScanReport | None:
    """The report that a scan of the input would give, under the name that it has now."""
    if (stored := CACHE.get(subject)) is None:
        return None
    codes = [
        Code(
            **fields
            | {
                "label": Label(fields["label"]),
                "reasons": tuple(Reason(**reason) for reason in fields["reasons"]),
                "place": name + fields["place"],
                "corners": tuple(map(tuple, fields["corners"])),
            }
        )
        for fields in json.loads(stored)
    ]
    return scan_report(name, codes, (), sha256)


def is_worth_keeping(report: ScanReport) -> bool:
    """A gap may come from a lack of time or memory, and a file without a code is quick."""
    return report.status is Status.OK and bool(report.details.codes)


def remember(subject: bytes, report: ScanReport) -> None:
    """Store a report's codes, from which the rest follows."""
    codes = [replace(c, place=(c.place or "")[len(report.input) :]) for c in report.details.codes]
    seconds = BLOCK_SECONDS if report.label == Label.BLOCK else OTHER_SECONDS
    CACHE.put(subject, json.dumps(codes, default=vars).encode(), seconds)


@cache
def _program() -> str:
    """Changes with any upgrade or edit. Asking packages for their versions is far slower."""
    files = [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    files.append(str(_PACKAGE / "inference.py"))
    for folder, folders, names in chain(os.walk(_PACKAGE / "core"), os.walk(_PACKAGE / "qr")):
        folders[:] = set(folders) - {"__pycache__"}
        files += (f"{folder}/{name}" for name in names)
    stamps = sorted((stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, files))
    return f"{__version__} {hash(tuple(stamps))}"
