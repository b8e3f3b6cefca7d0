"""An input as blocks of bytes, unpacked if it is gzip. An empty block means a pause in a pipe."""

import os
import queue
import stat
import threading
import time
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from vedette.core.errors import InputError

Blocks = Iterator[bytes]

BLOCK_BYTES = 1 << 22
_PIPE_BYTES = 1 << 16
_GATHER_SECONDS = 0.1
_PAUSE_SECONDS = 0.7
_GZIP = b"\x1f\x8b"
_WITH_GZIP_HEADER = 31


def read_blocks(stream: BinaryIO, max_expanded_bytes: int | None = None) -> Blocks:
    """The stream's content. Raises `InputError` where gzip is damaged, cut off or too large."""
    raw = _from_pipe(stream.fileno()) if _is_pipe(stream) else _from_file(stream)
    head, blocks = peek(raw, len(_GZIP))
    return _gunzip(blocks, max_expanded_bytes) if head.startswith(_GZIP) else blocks


def peek(blocks: Blocks, size: int) -> tuple[bytes, Blocks]:
    """At least `size` bytes from the start if there are as many, and all the blocks again."""
    head = b""
    for block in blocks:
        head += block
        if len(head) >= size:
            break
    return head, chain([head], blocks)


def _is_pipe(stream: BinaryIO) -> bool:
    return not stream.seekable() and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)


def _from_file(stream: BinaryIO) -> Blocks:
    while block := stream.read(BLOCK_BYTES):
        yield block


def _from_pipe(descriptor: int) -> Blocks:
    pieces: queue.Queue[bytes | OSError] = queue.Queue(BLOCK_BYTES // _PIPE_BYTES)
    # A thread, because Windows cannot wait on a pipe with a time limit.
    threading.Thread(target=_pump, args=(os.dup(descriptor), pieces), daemon=True).start()
    while True:
        block, until = bytearray(), time.monotonic() + _PAUSE_SECONDS
        try:
            while len(block) < BLOCK_BYTES and (left := until - time.monotonic()) > 0:
                piece = pieces.get(timeout=left)
                if isinstance(piece, OSError):
                    raise piece
                if not piece:
                    yield bytes(block)
                    return
                block += piece
                until = min(until, time.monotonic() + _GATHER_SECONDS)
        except queue.Empty:
            pass
        yield bytes(block)


def _pump(descriptor: int, pieces: queue.Queue[bytes | OSError]) -> None:
    try:
        while piece := os.read(descriptor, _PIPE_BYTES):
            pieces.put(piece)
        pieces.put(b"")
    except OSError as error:
        pieces.put(error)
    finally:
        os.close(descriptor)


def _gunzip(blocks: Blocks, max_bytes: int | None) -> Blocks:
    inflater, total = zlib.decompressobj(_WITH_GZIP_HEADER), 0
    for block in blocks:
        if not block:
            yield block
        full = False
        while block or full:
            if inflater.eof:
                # Files that were joined have several members, and tapes pad with zeros.
                if not (block := block.lstrip(b"\0")):
                    break
                inflater = zlib.decompressobj(_WITH_GZIP_HEADER)
            try:
                plain = inflater.decompress(block, BLOCK_BYTES)
            except zlib.error as error:
                raise InputError("ddos.damaged", "The gzip data is damaged.") from error
            block = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            full, total = len(plain) == BLOCK_BYTES, total + len(plain)
            if plain:
                yield plain
            if max_bytes is not None and total > max_bytes:
                message = f"It unpacks to more than {max_bytes:,} bytes; scan it as a file."
                raise InputError("input.too_large", message)
    if not inflater.eof:
        raise InputError("ddos.cut_off", "The gzip data is cut off.")
