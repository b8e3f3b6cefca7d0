"""Joins the steps: a file to its codes, and those to verdicts."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, read_file
from vedette.core.limits import DEFAULT_LIMITS, Limits
from vedette.core.report import Reason
from vedette.qr.results import (
    Code,
    Decoded,
    DecodeReport,
    ScanReport,
    decode_report,
    scan_report,
    unreadable_report,
)
from vedette.qr.sightings import OnPicture, Placed, ReadText, find_sightings

if TYPE_CHECKING:
    from PIL.Image import Image

    from vedette.qr.checker import Checker
    from vedette.qr.reading.found import Corners
    from vedette.qr.reading.text import TextReader

Source = StrPath | bytes | Input
"""A file by its path, or its content."""


class Scanner:
    """Holds the settings for scanning, and the models, which load when a code is first found.

    `model` is a bundle to use in place of the shipped one. `passwords` are tried on encrypted PDFs
    and ZIPs. `threads` is for OCR. With `local=False` the bundle alone decides: the user's folders
    are neither read nor written.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        limits: Limits = DEFAULT_LIMITS,
        passwords: Sequence[str] = (),
        threads: int = 1,
        local: bool = True,
    ) -> None:
        self._local = local
        self._model = model
        self._limits = limits
        self._passwords = (passwords,) if isinstance(passwords, str) else tuple(passwords)
        self._threads = threads

    # Most files hold no code, and these imports cost more than scanning one does.
    @cached_property
    def _checker(self) -> "Checker":
        from vedette.qr.checker import Checker, shipped_checker

        if self._model is None and self._local:
            return shipped_checker()
        return Checker(self._model, local=self._local)

    @cached_property
    def _text_reader(self) -> "TextReader":
        from vedette.qr.reading.text import TextReader

        return TextReader(self._threads)

    def scan(self, source: Source, *, on_picture: OnPicture | None = None) -> ScanReport:
        """Find and judge every code. A file that cannot be read gives a report too."""
        name, sha256, outcome = self._search(source, self._read_text, on_picture)
        if isinstance(outcome, Reason):
            return unreadable_report(name, outcome, sha256)
        sightings, gaps = outcome
        verdicts = self._checker.judge([s.sighting for s in sightings]) if sightings else []
        codes = [
            Code(**vars(verdict), text=seen.sighting.text, place=seen.place, corners=seen.corners)
            for verdict, seen in zip(verdicts, sightings, strict=True)
        ]
        return scan_report(name, codes, gaps, sha256)

    def decode(self, source: Source) -> DecodeReport:
        """Find every code, with no OCR and no judgement."""
        name, sha256, outcome = self._search(source, None, None)
        if isinstance(outcome, Reason):
            return unreadable_report(name, outcome, sha256)
        sightings, gaps = outcome
        codes = [Decoded(seen.sighting.payload, seen.place, seen.corners) for seen in sightings]
        return decode_report(name, codes, gaps, sha256)

    def _read_text(self, image: "Image", codes: "Sequence[Corners]") -> list[str]:
        return self._text_reader.read(image, codes)

    def _search(
        self, source: Source, read_text: ReadText | None, on_picture: OnPicture | None
    ) -> tuple[str, str | None, tuple[list[Placed], list[Reason]] | Reason]:
        if isinstance(source, bytes | bytearray | memoryview):
            source = Input("(bytes)", bytes(source))
        elif not isinstance(source, Input):
            source = read_file(source, self._limits.max_bytes)
        name, content, sha256 = source.name, source.content, None
        try:
            if isinstance(content, InputError):
                raise content
            sha256 = hashlib.sha256(content).hexdigest()
            limits, passwords = self._limits, self._passwords
            found = find_sightings(name, content, limits, passwords, read_text, on_picture)
        except InputError as error:
            return name, sha256, Reason(error.code, error.message)
        return name, sha256, found
