"""How a run knows an input again: a key is its place and, after a null, its state.

A place holds one input at a time. Keys sort as the files do, which keeps a table of them quick to
add to, and the parts of a file follow it directly.
"""

import os
import time

UNSEEN = "!"
"""Begins the state of a place at which the listing found nothing to read."""


def key_of(place: str, state: object) -> bytes:
    """The key of a file, whose `state` changes when its content does."""
    return os.fsencode(f"{place}\0{state}")


def stream_key() -> bytes:
    """A stream is a new input each time. Its address may hold a password, and is left out."""
    return key_of(f"stream {time.time_ns()}", "")


def split_key(key: bytes) -> tuple[bytes, bytes]:
    """The place and the state."""
    place, _, state = key.rpartition(b"\0")
    return place, state


def is_unseen(state: bytes) -> bool:
    """Whether the listing found nothing to read."""
    return state.startswith(UNSEEN.encode())


def part_key(file_key: bytes, number: int, state: bytes) -> bytes:
    """The key of a file's message, row or member, counted from 0."""
    return _part_place(split_key(file_key)[0], number) + b"\0" + state


def parts_from(place: bytes, number: int) -> tuple[bytes, bytes]:
    """The bounds of the places of a file's parts, from this one on."""
    return _part_place(place, number), place + b"\1"


def _part_place(place: bytes, number: int) -> bytes:
    return place + b"\0%010d" % number
