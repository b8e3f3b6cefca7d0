"""Hashes of byte n-grams, computed inside a network, so that a host only has to pass bytes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

GRAM_BITS = 20
"""An n-gram is known by a hash of this many bits. 0 stands for padding."""

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class _Bits(torch.autograd.Function):
    """`count` bits of 64, from bit `start` up. torch exports no exact shift of such numbers."""

    @staticmethod
    def forward(_: Any, numbers: Tensor, start: int, count: int) -> Tensor:
        return (numbers >> start if start else numbers) & ((1 << count) - 1)

    @staticmethod
    def symbolic(graph: Any, numbers: Any, start: int, count: int) -> Any:
        steps = [("BitwiseAnd", -1 << start), ("Div", 1 << start)] if start else []
        for operation, value in (*steps, ("BitwiseAnd", (1 << count) - 1)):
            operand = graph.op("Constant", value_t=torch.tensor(value))
            numbers = graph.op(operation, numbers, operand).setType(numbers.type())
        return numbers


_bits: Callable[[Tensor, int, int], Tensor] = _Bits.apply


class Grams(nn.Module):
    """(batch, length) bytes to the (batch, length, longest) hashes of what starts at each.

    An n-gram, read as a little-endian number, is multiplied modulo 2**64 by a power of the golden
    ratio. Each `family` has other powers.
    """

    multipliers: Tensor

    def __init__(self, longest: int, family: int) -> None:
        super().__init__()
        powers = range(family * longest + 1, (family + 1) * longest + 1)
        signed = [(pow(_GOLDEN_RATIO, power, 2**64) + 2**63) % 2**64 - 2**63 for power in powers]
        self.longest = longest
        self.register_buffer("multipliers", torch.tensor(signed), persistent=False)

    def forward(self, text: Tensor) -> Tensor:
        padded = functional.pad(text, (0, self.longest))
        numbers = [text]
        for offset in range(1, self.longest):
            numbers.append(numbers[-1] + padded[:, offset : offset - self.longest] * 256**offset)
        products = torch.stack(numbers, -1) * self.multipliers
        return _bits(products, 64 - GRAM_BITS, GRAM_BITS)


def coarser(grams: Tensor, bits: int) -> Tensor:
    """Hashes for a table of 2**bits rows."""
    return grams if bits == GRAM_BITS else _bits(grams, 0, bits)


class Table(nn.Module):
    """Embeddings that start near zero. With `padded`, row 0 stays zero."""

    def __init__(self, rows: int, width: int, spread: float, *, padded: bool = False) -> None:
        super().__init__()
        weight = torch.randn(rows, width) * spread
        weight[0] *= not padded
        self.weight, self.padded = nn.Parameter(weight), padded

    def forward(self, index: Tensor) -> Tensor:
        if not self.training:
            return functional.embedding(index, self.weight)
        # Many times quicker to differentiate than `embedding`, for tables this narrow.
        rows = self.weight.index_select(0, index.flatten()).view(*index.shape, -1)
        return rows * (index > 0).unsqueeze(-1) if self.padded else rows
