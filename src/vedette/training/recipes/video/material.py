"""Labelled clips: a folder of videos, `labels.csv`, and optionally `clips.csv`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vedette.core.errors import DataError
from vedette.training.tables import read_rows

LABELS_FILE, CLIPS_FILE = "labels.csv", "clips.csv"

_VIDEO_ENDINGS = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ts", ".webm", ".wmv")
_SPLITS = {"training": "train", "valid": "val", "validation": "val", "dev": "val"}
_NORMAL_LABELS = ("normal", "0", "0.0", "false", "no")
_FRAME = re.compile(r"(\d{1,9})(?:[.,]00?)?")
_TIME = re.compile(r"(?:(\d{1,3}):(?=\d+:))?(?:(\d{1,4}):)?(\d{1,6}(?:[.,]\d+)?)")


@dataclass(frozen=True)
class Range:
    """An abnormal stretch, with both ends included."""

    start: float
    end: float
    in_seconds: bool = False
    """If not, the ends are frames, counted from 0."""


@dataclass(frozen=True)
class Clip:
    """A video and what the tables say of it. A text is empty where they say nothing."""

    path: Path
    name: str
    scene: str = ""
    role: str = ""
    group: str = ""
    """Shared by clips cut from one recording, which stay on one side of every split."""
    split: str = ""
    ranges: tuple[Range, ...] = ()

    def labels(self, frames: int, seconds: NDArray[np.float64] | None = None) -> NDArray[np.bool_]:
        """Which frames are abnormal. Ranges given as times need each frame's `seconds`."""
        abnormal = np.zeros(frames, bool)
        for span in self.ranges:
            places = seconds if span.in_seconds else np.arange(frames)
            if places is None:
                raise DataError(f"Give the ranges of {self.name} as start_frame and end_frame.")
            if not frames or span.start > places[-1]:
                unit = "second" if span.in_seconds else "frame"
                raise DataError(
                    f"A range of {self.name} starts at {unit} {span.start:g}, after its end."
                )
            abnormal |= (places >= span.start) & (places <= span.end)
        return abnormal


def read_material(data: Path) -> list[Clip]:
    """The clips of a folder, or of the folder that holds the table of ranges `data`.

    They are those in `clips.csv` or, without it, every video below the folder.
    """
    folder = data if data.is_dir() else data.parent
    tables = {path.name.lower(): path for path in folder.iterdir()}
    labels = tables.get(LABELS_FILE) if data.is_dir() or data.name.lower() == CLIPS_FILE else data
    if labels is None:
        raise DataError(f"{folder} needs {LABELS_FILE}, with file, start_frame and end_frame.")
    files = {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*"))}
    if CLIPS_FILE in tables:
        clips = {clip.name: clip for clip in _listed(tables[CLIPS_FILE], files)}
    else:
        videos = (n for n in files if n.lower().endswith(_VIDEO_ENDINGS) and "/." not in f"/{n}")
        clips = {name: Clip(files[name], name, group=name) for name in videos}
    for place, cells in _rows(labels):
        name = _named(cells["file"], files, place)
        if name not in clips and CLIPS_FILE in tables:
            raise DataError(f"{place}: {name} is not in {CLIPS_FILE}.")
        clip = clips.get(name, Clip(files[name], name, group=name))
        if cells.get("label", "").lower() in _NORMAL_LABELS:
            continue
        if clip.role == "normal":
            raise DataError(f"{place}: {name} has a range, but {CLIPS_FILE} calls it normal.")
        clips[name] = replace(clip, ranges=(*clip.ranges, _range(cells, place)))
    return sorted(clips.values(), key=lambda clip: clip.name)


def _rows(table: Path) -> Iterator[tuple[str, dict[str, str]]]:
    for number, cells in read_rows(table, ["file"]):
        named = {re.sub(r"[\s-]+", "_", name): cell for name, cell in cells.items()}
        named = {re.sub(r"^(start|end)(?=frame)", r"\1_", n): cell for n, cell in named.items()}
        yield f"{table}, row {number}", {"file": "", **named}


def _listed(table: Path, files: Mapping[str, Path]) -> Iterator[Clip]:
    for place, cells in _rows(table):
        name = _named(cells["file"], files, place)
        scene, role, source, split = (
            cells.get(column, "").lower() for column in ("scene", "role", "source_clip", "split")
        )
        if (split := _SPLITS.get(split, split)) not in ("", "train", "val", "test"):
            raise DataError(f"{place}: the split {split!r} is none of train, val and test.")
        # A spreadsheet saves 01 as 1.
        group = f"{scene}/{source.lstrip('0')}" if source else name
        yield Clip(files[name], name, scene, role, group, split)


def _named(cell: str, files: Mapping[str, Path], place: str) -> str:
    """The file that a cell means, in any letter case, with or without its folders."""
    name = cell.replace("\\", "/").removeprefix("./")
    if name in files:
        return name
    wanted = _folded(name)
    found = [n for n in files if _folded(n) == wanted]
    found = found or [n for n in files if _folded(n).endswith(f"/{wanted}")]
    if len(found) > 1:
        raise DataError(f"{place}: {cell!r} may be {found[0]} or {found[1]}; give its folder.")
    if not found:
        raise DataError(f"{place}: there is no file {cell!r} in or below the table's folder.")
    return found[0]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _range(cells: Mapping[str, str], place: str) -> Range:
    if cells.get("start_frame") or cells.get("end_frame"):
        first, last = (_frame(cells.get(f"{end}_frame", ""), place) for end in ("start", "end"))
        span = Range(first, last)
    elif cells.get("start_time") or cells.get("end_time"):
        start, end = (_seconds(cells.get(f"{end}_time", ""), place) for end in ("start", "end"))
        span = Range(start, end, in_seconds=True)
    else:
        raise DataError(
            f"{place} needs start_frame and end_frame, or start_time and end_time. "
            "A normal clip needs no row."
        )
    if span.end < span.start:
        raise DataError(f"{place}: the range ends before it starts.")
    return span


def _frame(cell: str, place: str) -> int:
    if not (match := _FRAME.fullmatch(cell)):
        raise DataError(f"{place}: {cell!r} is no frame number; write digits only, as in 1250.")
    return int(match[1])


def _seconds(cell: str, place: str) -> float:
    if not (match := _TIME.fullmatch(cell)):
        raise DataError(f"{place}: {cell!r} is no time; write seconds, m:ss or h:mm:ss.")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
