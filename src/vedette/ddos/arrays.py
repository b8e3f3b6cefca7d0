"""Columns of equal length, and grouping their rows by key without a loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Columns:
    """Base of dataclasses whose fields all have one entry for each row."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Array | slice) -> Self:
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = slice(None) if rows.all() else np.flatnonzero(rows)
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The rows of one or more parts, in order."""
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        columns = {}
        for name, first in vars(parts[0]).items():
            join = first.join if isinstance(first, Columns) else np.concatenate
            columns[name] = join([getattr(part, name) for part in parts])
        return cls(**columns)


def mix(*columns: Array) -> Array:
    """A 64-bit hash of each row of whole numbers."""
    key = np.zeros(np.broadcast_shapes(*(column.shape for column in columns)), np.uint64)
    for column in columns:
        np.add(key, column, out=key, dtype=np.uint64, casting="unsafe")
        key *= _ODD
        key ^= key >> _HALF
    key *= _ODD
    return key


def changes(values: Array) -> Array:
    """True for the first value, and for each that differs from the one before it."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


@dataclass(frozen=True)
class Groups:
    """Rows grouped by key. Within a group they keep their order."""

    order: Array
    """Row numbers, group after group."""
    opens: Array
    """Along `order`: whether a group begins here."""
    first: Array
    """Each group's first row."""
    of_row: Array
    """Each row's group."""

    def __len__(self) -> int:
        return len(self.first)

    def total(self, values: Array) -> Array:
        """The sum of a value of the rows, for each group."""
        return np.bincount(self.of_row, values, len(self))

    def distinct(self, values: Array) -> Array:
        """How many different values each group has; only their low 40 bits count."""
        packed = self.of_row.astype(np.uint64) << np.uint64(40)
        packed |= values.astype(np.uint64, copy=False) & np.uint64((1 << 40) - 1)
        packed.sort()
        owners = (packed[changes(packed)] >> np.uint64(40)).astype(np.intp)
        return np.bincount(owners, minlength=len(self))

    def members(self) -> list[Array]:
        """The row numbers of each group."""
        return np.split(self.order, np.flatnonzero(self.opens)[1:]) if len(self) else []


def group(keys: Array) -> Groups:
    """Group rows by a hash that `mix` made."""
    # Sorting hashes with the row number in their low bits is several times faster than argsort.
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = (keys & ~low) | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order = (packed & low).view(np.int64)
    ordered = keys[order]
    if (ordered[1:] < ordered[:-1]).any():
        order = np.argsort(keys, kind="stable")
        ordered = keys[order]
    opens = changes(ordered)
    of_row = np.empty(len(keys), np.intp)
    of_row[order] = np.cumsum(opens) - 1
    return Groups(order, opens, order[opens], of_row)


def find(keys: Array, among: Array) -> Array:
    """Where each key stands in `among`, or -1."""
    if not len(among):
        return np.full(keys.shape, -1)
    order = np.argsort(among)
    nearest = order[np.minimum(np.searchsorted(among[order], keys), len(among) - 1)]
    return np.where(among[nearest] == keys, nearest, -1)


def port_table(*ports: int) -> Array:
    """A table that, indexed by ports, says which of them are among these."""
    table = np.zeros(1 << 16, bool)
    table[list(ports)] = True
    return table
