"""Joins the steps: a file to its codes, and those to verdicts."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vedette.core.bundle import open_bundle
from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, read_file, walk
from vedette.core.limits import DEFAULT_LIMITS, Limits
from vedette.core.report import Reason
from vedette.qr import remembered
from vedette.qr.reputation.local import local_lists
from vedette.qr.results import (
    DETECTOR,
    Code,
    Decoded,
    DecodeReport,
    ScanReport,
    decode_report,
    scan_report,
    unreadable_report,
)
from vedette.qr.sources import inputs_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from vedette.qr.checker import Checker
    from vedette.qr.reading.found import Corners
    from vedette.qr.reading.text import TextReader
    from vedette.qr.reputation.online.lookup import Lookup
    from vedette.qr.sightings import OnPicture, Placed, ReadText

Source = StrPath | bytes | Input
"""A file by its path, or its content."""


class Scanner:
    """Holds the settings for scanning, and the models, which load when a code is first found.

    `model` is a bundle to use in place of the shipped one. `passwords` are tried on encrypted PDFs
    and ZIPs. `threads` is for OCR.

    With `cache=False` no verdict is stored or recalled. With `local=False` the bundle alone
    decides: the user's folders are neither read nor written. `online` opens each link, which tells
    its owner and others that it was scanned; such verdicts are never cached.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        limits: Limits = DEFAULT_LIMITS,
        passwords: Sequence[str] = (),
        threads: int = 1,
        local: bool = True,
        cache: bool = True,
        online: "bool | Lookup" = False,
    ) -> None:
        self._local, self._online = local, online
        self._cache = cache and local and not online
        self._model = model
        self._limits = limits
        self._passwords = (passwords,) if isinstance(passwords, str) else tuple(passwords)
        self._threads = threads

    # Most files hold no code, and these imports cost more than scanning one does.
    @cached_property
    def _checker(self) -> "Checker":
        from vedette.qr.checker import Checker, shipped_checker

        if self._model is None and self._local and not self._online:
            return shipped_checker()
        return Checker(self._model, local=self._local, online=self._online)

    @cached_property
    def _text_reader(self) -> "TextReader":
        from vedette.qr.reading.text import TextReader

        return TextReader(self._threads)

    @cached_property
    def _manifest(self) -> dict[str, object]:
        return dict(open_bundle(DETECTOR, Path(self._model) if self._model else None).manifest)

    @cached_property
    def _settings(self) -> str:
        described = json.dumps([self._manifest, repr(self._limits), self._passwords])
        return hashlib.sha256(described.encode()).hexdigest()

    def scan(self, source: Source, *, on_picture: "OnPicture | None" = None) -> ScanReport:
        """Find and judge every code. A file that cannot be read gives a report too."""
        item, sha256 = self._load(source)
        if not self._cache or sha256 is None:
            return self._scan(item, sha256, on_picture)
        lists = local_lists()
        if on_picture is None and remembered.CACHE.exists():
            subject = remembered.subject_of(sha256, self._settings, lists.fingerprint)
            if report := remembered.recall(subject, item.name, sha256):
                return report
        report = self._scan(item, sha256, on_picture)
        # Lists and bundles can be replaced while a file is read.
        if (
            remembered.is_worth_keeping(report)
            and local_lists() is lists
            and self._checker.manifest == self._manifest
        ):
            subject = remembered.subject_of(sha256, self._settings, lists.fingerprint)
            remembered.remember(subject, report)
        return report

    def _scan(self, item: Input, sha256: str | None, on_picture: "OnPicture | None") -> ScanReport:
        name, outcome = item.name, self._search(item, self._read_text, on_picture)
        if isinstance(outcome, Reason):
            return unreadable_report(name, outcome, sha256)
        sightings, gaps = outcome
        verdicts = self._checker.judge([s.sighting for s in sightings]) if sightings else []
        codes = [
            Code(**vars(verdict), text=seen.sighting.text, place=seen.place, corners=seen.corners)
            for verdict, seen in zip(verdicts, sightings, strict=True)
        ]
        return scan_report(name, codes, gaps, sha256)

    def scan_many(self, *paths: StrPath) -> Iterator[ScanReport]:
        """A report for each file, each file below a folder and each message of a mailbox."""
        return map(self.scan, inputs_of(walk(paths), self._limits.max_bytes))

    def decode(self, source: Source) -> DecodeReport:
        """Find every code, with no OCR and no judgement."""
        item, sha256 = self._load(source)
        name, outcome = item.name, self._search(item, None, None)
        if isinstance(outcome, Reason):
            return unreadable_report(name, outcome, sha256)
        sightings, gaps = outcome
        codes = [Decoded(seen.sighting.payload, seen.place, seen.corners) for seen in sightings]
        return decode_report(name, codes, gaps, sha256)

    def _read_text(self, image: "Image", codes: "Sequence[Corners]") -> list[str]:
        return self._text_reader.read(image, codes)

    def _load(self, source: Source) -> tuple[Input, str | None]:
        if isinstance(source, bytes | bytearray | memoryview):
            source = Input("(bytes)", bytes(source))
        elif not isinstance(source, Input):
            source = read_file(source, self._limits.max_bytes)
        if isinstance(source.content, InputError):
            return source, None
        return source, hashlib.sha256(source.content).hexdigest()

    def _search(
        self, item: Input, read_text: "ReadText | None", on_picture: "OnPicture | None"
    ) -> "tuple[list[Placed], list[Reason]] | Reason":
        # A verdict from the cache needs no picture library.
        from vedette.qr.sightings import find_sightings

        try:
            if isinstance(item.content, InputError):
                raise item.content
            limits, passwords = self._limits, self._passwords
            return find_sightings(item.name, item.content, limits, passwords, read_text, on_picture)
        except InputError as error:
            return Reason(error.code, error.message)
