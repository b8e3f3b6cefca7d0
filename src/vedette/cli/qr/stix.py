"""Flagged codes as a STIX 2.1 bundle, written as the reports come."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO
from uuid import UUID, uuid4, uuid5

from vedette import __version__
from vedette.cli.qr.exported import judged, link_of, now, valid_text
from vedette.cli.qr.wording import AnyReport, input_reasons
from vedette.core.report import Status
from vedette.qr.judging.secrets import MASK, mask_secrets
from vedette.qr.judging.verdict import Label
from vedette.qr.results import Code

Object = dict[str, Any]

_OBSERVABLES = UUID("00abedb4-aa42-466c-9c01-fed23315a9b7")
"""The standard's namespace, in which the same file gets the same name from everyone."""
# Confidence is the standard's High and Med. A score is not a probability.
_FLAGGED = {Label.BLOCK: ("malicious-activity", 85), Label.WARNING: ("anomalous-activity", 50)}


@contextmanager
def bundle(file: TextIO, *, typed: bool) -> Iterator[Callable[[AnyReport], None]]:
    """Gives the function that adds a report. A run that breaks off leaves no valid bundle."""
    author = _new("identity", name=f"Vedette {__version__}", identity_class="system")
    file.write(f'{{"type": "bundle", "id": "bundle--{uuid4()}", "objects": [\n{json.dumps(author)}')
    written: set[str] = set()

    def add(report: AnyReport) -> None:
        for item in _objects(report, author["id"], typed=typed):
            if item["type"] == "file":
                if item["id"] in written:
                    continue
                written.add(item["id"])
            file.write(f",\n{json.dumps(item)}")

    yield add
    file.write("\n]}\n")


def _objects(report: AnyReport, author: str, *, typed: bool) -> Iterator[Object]:
    name = valid_text(mask_secrets(report.input) if typed else report.input)
    flagged = [code for code in judged(report) if code.label in _FLAGGED]
    seen_in = {}
    if flagged and report.details.sha256:
        found, time = _file(report.details.sha256), now()
        observed = _new("observed-data", created_by_ref=author, object_refs=[found["id"]])
        observed |= {"first_observed": time, "last_observed": time, "number_observed": 1}
        seen_in = {"observed_data_refs": [observed["id"]]}
        yield from (found, observed)
    for code in flagged:
        indicator = _indicator(code, author)
        yield indicator
        if seen_in:
            where = valid_text(f"In {code.place}")
            of = {"sighting_of_ref": indicator["id"], **seen_in}
            yield _new("sighting", created_by_ref=author, description=where, **of)
    if report.status is not Status.OK:
        # Without this, an input that was not read would look like one that held nothing.
        why = valid_text(" ".join(reason.message for reason in input_reasons(report)))
        abstract = f"Not fully examined: {name}"
        yield _new(
            "note", created_by_ref=author, abstract=abstract, content=why, object_refs=[author]
        )


def _indicator(code: Code, author: str) -> Object:
    kind, confidence = _FLAGGED[code.label]
    return _new(
        "indicator",
        created_by_ref=author,
        name=f"QR code: {code.summary}",
        description=" ".join(reason.message for reason in code.reasons),
        indicator_types=[kind],
        confidence=confidence,
        labels=[code.label, *dict.fromkeys(reason.code for reason in code.reasons)],
        pattern=_pattern(code),
        pattern_type="stix",
        valid_from=now(),
    )


def _pattern(code: Code) -> str:
    if (link := link_of(code)) is None:
        content = b64encode(mask_secrets(code.payload).encode(errors="replace")).decode()
        return f"[artifact:payload_bin = b'{content}']"
    quoted = link.replace("\\", "\\\\").replace("'", "\\'")
    if MASK in link:
        return f"[url:value LIKE '{quoted.replace(MASK, '%')}']"
    return f"[url:value = '{quoted}']"


def _file(sha256: str) -> Object:
    fields = {"hashes": {"SHA-256": sha256}}
    name = uuid5(_OBSERVABLES, json.dumps(fields, separators=(",", ":")))
    return {"type": "file", "spec_version": "2.1", "id": f"file--{name}", **fields}


def _new(kind: str, **fields: Any) -> Object:
    time = now()
    common = {"type": kind, "spec_version": "2.1", "id": f"{kind}--{uuid4()}"}
    return {**common, "created": time, "modified": time, **fields}
