"""What reading a picture gives."""

from dataclasses import dataclass

Point = tuple[int, int]
Corners = tuple[Point, Point, Point, Point]
"""A code's own top left, top right, bottom right and bottom left, as (x, y) in pixels."""


@dataclass(frozen=True)
class Part:
    """A code's place in a structured-append set, whose codes hold one message together."""

    index: int
    """From 0."""
    count: int
    parity: int
    """The XOR of the whole message's bytes, which tells sets apart."""
    content: bytes


@dataclass(frozen=True)
class Code:
    """One decoded symbol."""

    payload: str
    corners: Corners
    part: Part | None = None


@dataclass(frozen=True)
class Found:
    """The codes of one picture, in reading order."""

    codes: tuple[Code, ...]
    unread: tuple[Corners, ...]
    """Codes that are surely there but could not be decoded."""
