"""From a capture or a flow table to a report."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import BinaryIO

from vedette.core.errors import InputError
from vedette.core.inputs import Input, StrPath, cannot_read, open_source, walk
from vedette.core.report import Reason
from vedette.ddos.examination import Examination, OnIncident
from vedette.ddos.model import Models
from vedette.ddos.reading.blocks import Blocks, peek, read_blocks
from vedette.ddos.reading.frames import capture_format
from vedette.ddos.reading.packets import read_packets
from vedette.ddos.results import MAX_SAMPLING_RATE, ScanReport, unreadable_report
from vedette.ddos.traffic import Traffic

_MAGIC_BYTES = 4


class Scanner:
    """Holds a bundle's models. Inputs of any size are streamed in bounded memory.

    `max_expanded_bytes` bounds what gzip may unpack to, for inputs from strangers.
    """

    def __init__(
        self, model: StrPath | None = None, *, max_expanded_bytes: int | None = None
    ) -> None:
        self._models = Models(None if model is None else Path(model))
        self._max_expanded_bytes = max_expanded_bytes

    def scan(
        self,
        source: StrPath | bytes | BinaryIO | Input,
        *,
        flows: bool = False,
        sampling_rate: int = 1,
        on_incident: OnIncident | None = None,
        stop: Event | None = None,
    ) -> ScanReport:
        """Examine a path (`-` is standard input), bytes or an open binary file or pipe.

        `on_incident` hears of each incident as it begins. Setting `stop` ends the scan, with a
        report on what was read. A bad input gives a report, not an error.
        """
        if not 1 <= sampling_rate <= MAX_SAMPLING_RATE:
            raise ValueError(f"sampling_rate must be from 1 to {MAX_SAMPLING_RATE:,}.")
        name, exam = _name(source), Examination(on_incident)
        try:
            if isinstance(source, str | os.PathLike):
                with open_source(name) as stream:
                    self._examine(stream, exam, flows, sampling_rate, stop)
            else:
                self._examine(_stream(source), exam, flows, sampling_rate, stop)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            cause = error if isinstance(error, InputError) else cannot_read(error)
            return unreadable_report(name, Reason(cause.code, cause.message))
        return exam.report(name)

    def scan_many(
        self, *paths: StrPath, flows: bool = False, sampling_rate: int = 1
    ) -> Iterator[ScanReport]:
        """A report for each file, and each file below a folder."""
        return (self.scan(found, flows=flows, sampling_rate=sampling_rate) for found in walk(paths))

    def _examine(
        self, stream: BinaryIO, exam: Examination, flows: bool, rate: int, stop: Event | None
    ) -> None:
        blocks = _until(stop, read_blocks(stream, self._max_expanded_bytes))
        head, blocks = peek(blocks, _MAGIC_BYTES)
        if not head:
            raise InputError("input.empty", "It is empty.")
        if kind := capture_format(head):
            exam.format = kind
            packets = _counted(exam.gaps.guarded(read_packets(blocks, kind, exam.gaps)), exam, rate)
            for _ in exam.follow(packets, self._models.window_scores, exam.open_ledger(0), rate):
                pass
            return
        # Only tables need Arrow, which is slow to load.
        from vedette.ddos.reading.tables import read_tables
        from vedette.ddos.table_scan import TableScan

        exam.flow_scores = [] if flows else None
        tables = exam.gaps.guarded(read_tables(exam.gaps.guarded(blocks), stream))
        TableScan(self._models, exam, rate).examine(tables)


def _name(source: StrPath | bytes | BinaryIO | Input) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return source.name if isinstance(source, Input) else "-"


def _stream(source: bytes | BinaryIO | Input) -> BinaryIO:
    content = source.content if isinstance(source, Input) else source
    if isinstance(content, InputError):
        raise content
    return io.BytesIO(content) if isinstance(content, bytes | bytearray | memoryview) else content


def _until(stop: Event | None, blocks: Blocks) -> Blocks:
    for block in blocks:
        yield block
        if stop and stop.is_set():
            raise InputError("ddos.stopped", "The scan was stopped before the input ended.")


def _counted(
    stream: Iterator[Traffic | None], exam: Examination, sampling_rate: int
) -> Iterator[Traffic | None]:
    for traffic in stream:
        if traffic:
            exam.records += len(traffic)
            traffic.packets[:] = sampling_rate
        yield traffic
