"""A capture's flows as Arrow tables, with CICFlowMeter's columns."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vedette.core.errors import InputError
from vedette.core.report import Reason
from vedette.ddos.addresses import Addresses, spell
from vedette.ddos.arrays import group
from vedette.ddos.flows import measures
from vedette.ddos.flows.columns import IDENTITY
from vedette.ddos.flows.meter import Measured, Meter
from vedette.ddos.reading.blocks import peek, read_blocks
from vedette.ddos.reading.frames import capture_format
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.reading.packets import read_packets

_TIME = pa.timestamp("us")
_IDENTITY_TYPES = ("string", "string", "int32", "string", "int32", "int32", _TIME)
SCHEMA = pa.schema(
    [
        *zip(IDENTITY, _IDENTITY_TYPES, strict=True),
        *(
            (n, pa.from_numpy_dtype(c.dtype))
            for n, c in measures.columns(measures.no_totals()).items()
        ),
    ]
)


class FlowExport:
    """Iterate over it for tables of flows. Raises `InputError` for what is no capture."""

    def __init__(self, stream: BinaryIO) -> None:
        head, blocks = peek(read_blocks(stream), 4)
        if not (kind := capture_format(head)):
            raise InputError("input.unknown_format", "This is not a pcap or pcapng capture.")
        self._gaps, self._meter = Gaps(), Meter()
        self._packets = self._gaps.guarded(read_packets(blocks, kind, self._gaps))

    def __iter__(self) -> Iterator[Any]:
        return map(_table, self._meter.measure(self._packets))

    def gaps(self) -> tuple[Reason, ...]:
        """What could not be read, once the tables are used up."""
        return self._gaps.reasons()

    def ended_early(self) -> int:
        """How many flows were closed before their time, because too many were open."""
        return self._meter.ended_early


def write_tables(tables: Iterable[Any], sink: BinaryIO, *, parquet: bool) -> int:
    """Write them as one CSV or Parquet file, and return the number of rows."""
    if parquet:
        from pyarrow.parquet import ParquetWriter

        writer = ParquetWriter(sink, SCHEMA, use_dictionary=False, write_statistics=False)
    else:
        from pyarrow.csv import CSVWriter, WriteOptions

        sink.write(",".join(SCHEMA.names).encode() + b"\n")
        options = WriteOptions(include_header=False, quoting_style="none")
        writer = CSVWriter(sink, SCHEMA, write_options=options)
    rows = 0
    with writer:
        for table in tables:
            writer.write_table(table)
            rows += len(table)
    return rows


def _table(flows: Measured) -> Any:
    ends = flows.first
    source, target = _spelled(ends.source), _spelled(ends.target)
    numbers = [
        pa.array(c.astype(np.int32)) for c in (ends.source_port, ends.target_port, ends.protocol)
    ]
    name = pc.binary_join_element_wise(source, target, *(n.cast("string") for n in numbers), "-")
    identity = [name, source, numbers[0], target, *numbers[1:], pa.array(flows.start, _TIME)]
    return pa.table([*identity, *flows.columns.values()], schema=SCHEMA)


@cache
def _byte_pairs() -> Any:
    numbers = np.arange(1 << 16)
    halves = (pa.array(half).cast("string") for half in (numbers >> 8, numbers & 0xFF))
    return pc.binary_join_element_wise(*halves, ".")


def _spelled(addresses: Addresses) -> Any:
    halves = (_byte_pairs().take(addresses.low >> shift & 0xFFFF) for shift in (16, 0))
    spelled, six = pc.binary_join_element_wise(*halves, "."), ~addresses.are_ipv4()
    if not six.any():
        return spelled
    distinct = group(addresses[six].keys())
    texts = pa.array(map(spell, addresses[six][distinct.first].numbers()), pa.string())
    return pc.replace_with_mask(spelled, pa.array(six), texts.take(distinct.of_row))
