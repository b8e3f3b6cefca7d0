"""A bundle of either preset, asked about sightings with any of their inputs withheld."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np

from vedette.core.bundle import Bundle, open_bundle, write_bundle
from vedette.core.errors import DataError
from vedette.qr.checker import Checker
from vedette.qr.judging.lists import POPULARITY_FILE
from vedette.qr.judging.popularity import pack_popularity
from vedette.qr.judging.sighting import Sighting
from vedette.qr.judging.verdict import LEVELS
from vedette.qr.results import DETECTOR
from vedette.training.evaluation.outcomes import Answers
from vedette.training.recipes.qr.pictures import Seen

_AT_ONCE = 512


class Model(Protocol):
    """What `evaluate` asks of a preset."""

    @property
    def checker(self) -> Checker:
        """For links alone."""

    @property
    def optional(self) -> Sequence[str]:
        """The inputs that can be withheld."""

    def answers(self, seen: Sequence[Seen], withheld: frozenset[str] = frozenset()) -> Answers:
        """One for each row."""


def open_model(folder: Path | None) -> Model:
    """The bundle in `folder`, or the shipped one."""
    bundle = open_bundle(DETECTOR, folder)
    return _Paper(bundle) if bundle.manifest.get("preset") == "paper" else _Default(bundle)


class _Default:
    # Its context only raises what a link scores, so there is nothing to measure without one.
    optional = ("words", "picture", "reputation")

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.checker = Checker(bundle.folder, local=False)

    def answers(self, seen: Sequence[Seen], withheld: frozenset[str] = frozenset()) -> Answers:
        checker = self._without_reputation if "reputation" in withheld else self.checker
        sightings = [_without(row.sighting, withheld) for row in seen]
        parts = (sightings[i : i + _AT_ONCE] for i in range(0, len(sightings), _AT_ONCE))
        said = [(v.score, LEVELS[v.label].value) for part in parts for v in checker.judge(part)]
        scores, levels = zip(*said, strict=True)
        return Answers(np.array(scores, np.float64), np.array(levels, np.str_))

    @cached_property
    def _without_reputation(self) -> Checker:
        """Of a twin of the bundle that has heard of no domain."""
        manifest = dict(self._bundle.manifest)
        files = {name: self._bundle.read(name) for name in manifest.pop("files")}
        files[POPULARITY_FILE] = pack_popularity({})
        self._twin = TemporaryDirectory(prefix="vedette-")
        twin = write_bundle(DETECTOR, Path(self._twin.name), files, manifest)
        return Checker(twin.folder, local=False)


class _Paper:
    optional = ("link", "words", "picture", "reputation")

    def __init__(self, bundle: Bundle) -> None:
        from vedette.training.recipes.qr.paper.running import PaperModel

        self._model = PaperModel(bundle)

    @property
    def checker(self) -> Checker:
        raise DataError("A bundle of the paper preset is measured on pictures or texts.")

    def answers(self, seen: Sequence[Seen], withheld: frozenset[str] = frozenset()) -> Answers:
        return self._model.answers(seen, withheld)


def _without(sighting: Sighting, withheld: frozenset[str]) -> Sighting:
    if "words" in withheld:
        sighting = replace(sighting, text="")
    if "picture" in withheld:
        sighting = replace(sighting, surroundings=b"", on_another=False)
    return sighting
