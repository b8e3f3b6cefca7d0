"""A text that is edited step by step, yet knows where each character stood in the original."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

Edit = tuple[int, int, str]
"""The start and end of a part, and what takes its place."""


class Kind(StrEnum):
    """What a part of an essay is, if it is not the writer's own running prose."""

    HEADING = "heading"
    QUOTATION = "quotation"
    CITATION = "citation"
    BIBLIOGRAPHY = "bibliography"
    TABLE = "table"
    CODE = "code"


@dataclass(frozen=True)
class LeftOut:
    """A part that the model does not see, by its offsets in the original."""

    kind: Kind
    start: int
    end: int
    words: int


class Draft:
    """`text` as it now stands; `origin[i]` is the offset of `text[i]` in the original."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.origin = np.arange(len(text), dtype=np.int32)

    def edit(self, edits: Iterable[Edit]) -> None:
        """Replace parts, given in order. New characters take the place where their part began."""
        texts: list[str] = []
        starts: list[int] = []
        steps: list[int] = []
        position = 0
        for start, end, new in edits:
            texts += (self.text[position:start], new)
            starts += (position, start)
            steps += (1, 0)
            position = end
        if not texts:
            return
        texts.append(self.text[position:])
        lengths = np.fromiter(map(len, texts), np.int32, len(texts))
        self.text = "".join(texts)
        within = np.arange(len(self.text)) - np.repeat(lengths.cumsum() - lengths, lengths)
        source = np.repeat([*starts, position], lengths) + within * np.repeat([*steps, 1], lengths)
        self.origin = self.origin.take(source, mode="clip")

    def replace(self, pattern: re.Pattern[str], new: str) -> None:
        """Put `new` in the place of each match."""
        self.edit((*match.span(), new) for match in pattern.finditer(self.text))

    def part(self, kind: Kind, start: int, end: int) -> LeftOut:
        """The record of `text[start:end]`, which is not empty."""
        words = len(self.text[start:end].split())
        return LeftOut(kind, int(self.origin[start]), int(self.origin[end - 1]) + 1, words)

    def word_spans(self) -> tuple[tuple[int, int], ...]:
        """Where each run of characters between spaces and line breaks stood in the original."""
        codes = np.frombuffer(f" {self.text} ".encode("utf-32-le"), np.uint32)
        in_word = codes > ord(" ")
        edges = np.flatnonzero(in_word[1:] != in_word[:-1])
        starts, ends = self.origin[edges[::2]], self.origin[edges[1::2] - 1] + 1
        return tuple(zip(starts.tolist(), ends.tolist(), strict=True))
