"""The link network: three members that err in different ways, and a blend of them.

Every member takes `Links` and gives (batch, 3) logits: for the link, for
its host alone, and for the host against the popular ones. Padding never changes a result.
"""

from collections.abc import Iterable
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from vedette.qr.judging.features import FLAGS, HOST_FLAG_COUNT, NAME
from vedette.qr.judging.tensors import (
    BARE,
    FLAG_COLUMNS,
    FLAG_VALUE,
    HOST_SCALE,
    LINK_FACTS,
    LONGEST_GRAM,
    SITE_FACTS,
    TAIL_SCALE,
)
from vedette.training.grams import Grams, Table, coarser

LINK, HOST, AGAINST_POPULAR = range(3)

_BYTE_VALUES = 256
_SUFFIX_WIDTH = 16
_HOST_MARGIN = 2.0
"""However honest its path looks, a link scores at most this many logits below its host alone."""


class Links(NamedTuple):
    """A batch, as `judging.tensors` describes it, with the hashes of its n-grams."""

    host: Tensor
    host_grams: Tensor
    tail: Tensor
    tail_grams: Tensor
    suffix: Tensor
    facts: Tensor


class Hashing(nn.Module):
    """From the arrays of `judging.tensors` to `Links`."""

    def __init__(self) -> None:
        super().__init__()
        self.host, self.tail = Grams(LONGEST_GRAM, 0), Grams(LONGEST_GRAM, 1)

    def forward(self, host: Tensor, tail: Tensor, suffix: Tensor, facts: Tensor) -> Links:
        host, tail = host.long(), tail.long()
        return Links(host, self.host(host), tail, self.tail(tail), suffix.long(), facts)


def _perceptron(inputs: int, hidden: int, outputs: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class _Tower(nn.Module):
    """A byte CNN, pooled to twice `channels` values."""

    def __init__(self, width: int, channels: int, bits: int) -> None:
        super().__init__()
        self.bits = bits
        self.bytes = Table(2 * _BYTE_VALUES, width, 1.0, padded=True)
        self.grams = Table(1 << bits, 8, 0.01, padded=True)
        self.gram_dropout = nn.Dropout1d(0.3)
        # In two dimensions, with a height of one, torch and onnxruntime both run faster.
        self.first = nn.Conv2d(width + 8, channels, (1, 5), padding=(0, 2))
        self.second = nn.Conv2d(channels, channels, (1, 3), padding=(0, 2), dilation=(1, 2))

    def forward(self, text: Tensor, grams: Tensor) -> Tensor:
        four_grams = self.gram_dropout(self.grams(coarser(grams[:, :, 3], self.bits)))
        x = torch.cat([self.bytes(text), four_grams], -1).unsqueeze(1).permute(0, 3, 1, 2)
        x = self.first(x).relu()
        present = (text > 0).to(x.dtype)[:, None, None]
        x = x * present
        x = (x + self.second(x).relu() * present).permute(0, 2, 3, 1).squeeze(1)
        return torch.cat([x.amax(1), x.sum(1) / 16], -1)


class _Member(nn.Module):
    """Reads a link's text, which is most of the work, and then weighs that beside the facts."""

    def read(self, links: Links) -> list[Tensor]:
        raise NotImplementedError

    def weigh(self, read: list[Tensor], facts: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, links: Links) -> Tensor:
        return self.weigh(self.read(links), links.facts)


class ByteCnn(_Member):
    """Reads spelling: one tower for the host and one for the rest."""

    def __init__(self, suffixes: int, channels: int, bits: int) -> None:
        super().__init__()
        self.host = _Tower(24, channels, bits)
        self.tail = _Tower(24, channels // 2, bits - 1)
        self.suffix = Table(suffixes + 1, _SUFFIX_WIDTH, 0.1)
        self.dropout = nn.Dropout(0.1)
        self.site = nn.Linear(2 * channels + _SUFFIX_WIDTH + SITE_FACTS, channels)
        self.host_head = _perceptron(channels, 64)
        self.popular_head = _perceptron(2 * channels + _SUFFIX_WIDTH, 64)
        self.link_head = _perceptron(channels + channels // 2 * 2 + LINK_FACTS, channels)

    def read(self, links: Links) -> list[Tensor]:
        # The bytes of the subdomain get rows of their own.
        before_name = ((links.host == ord(NAME)).long().cumsum(1) == 0) & (links.host > 0)
        host = self.host(links.host + before_name.long() * _BYTE_VALUES, links.host_grams)
        tail = self.tail(links.tail, links.tail_grams)
        name = torch.cat([self.dropout(host), self.suffix(links.suffix)], -1)
        return [name, self.dropout(tail)]

    def weigh(self, read: list[Tensor], facts: Tensor) -> Tensor:
        name, tail = read
        site = self.site(torch.cat([name, facts[:, :SITE_FACTS]], -1)).relu()
        host_logit = self.host_head(site).float()
        rest = self.link_head(torch.cat([site, tail, facts[:, :LINK_FACTS]], -1))
        return torch.cat([host_logit + rest, host_logit, self.popular_head(name)], -1)


class GramModel(_Member):
    """Remembers words and kits: a table of byte n-grams, beside counts and flags.

    At a `width` of 1 it is linear in the n-grams; wider, they interact through a hidden layer.
    """

    def __init__(self, suffixes: int, bits: int, width: int, gain: float, dropout: float) -> None:
        super().__init__()
        self.bits, self.width, self.gain = bits, width, gain
        self.grams = Table(1 << bits, width, 0.01 if width > 1 else 0, padded=True)
        self.dropout = nn.Dropout1d(dropout)
        self.suffix = Table(suffixes + 1, _SUFFIX_WIDTH, 0.1)
        mixed = width if width > 1 else 0
        self.site_heads = _perceptron(_SUFFIX_WIDTH + SITE_FACTS + mixed, 64, 2)
        self.link_head = _perceptron(_SUFFIX_WIDTH + LINK_FACTS + 2 * mixed, 64)

    def _bag(self, grams: Tensor, scale: Tensor) -> Tensor:
        rows: Tensor = self.dropout(self.grams(coarser(grams.flatten(1), self.bits)))
        return rows.sum(1) * (scale * self.gain)

    def read(self, links: Links) -> list[Tensor]:
        facts = links.facts
        host = self._bag(links.host_grams, facts[:, HOST_SCALE : HOST_SCALE + 1])
        tail = self._bag(links.tail_grams, facts[:, TAIL_SCALE : TAIL_SCALE + 1])
        return [host, tail, self.suffix(links.suffix)]

    def weigh(self, read: list[Tensor], facts: Tensor) -> Tensor:
        host, tail, suffix = read
        site, link = [suffix, facts[:, :SITE_FACTS]], [suffix, facts[:, :LINK_FACTS]]
        if self.width > 1:
            site, link = [*site, host], [*link, host, tail]
            host, tail = host[:, :1], tail[:, :1]
        heads = [self.link_head(torch.cat(link, -1)) + tail, self.site_heads(torch.cat(site, -1))]
        return torch.cat(heads, -1) + host


class Blend(nn.Module):
    """A weighted sum, and a small correction for what holds only in combination."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, 1)
        self.correction = _perceptron(inputs, 16)

    def forward(self, evidence: Tensor) -> Tensor:
        logit: Tensor = self.linear(evidence) + self.correction(evidence)
        return logit


class LinkNetwork(nn.Module):
    """Gives (batch, 3) logits: for the link, its host alone, and the link were it well known."""

    well_known: Tensor

    def __init__(self, members: dict[str, nn.Module]) -> None:
        super().__init__()
        self.hashing = Hashing()
        well_known = torch.full((TAIL_SCALE + 1,), -torch.inf)
        well_known[FLAG_COLUMNS][[FLAGS.index("listed"), FLAGS.index("visited")]] = FLAG_VALUE
        self.register_buffer("well_known", well_known, persistent=False)
        self.members = nn.ModuleDict(members)
        self.link_blend = Blend(3 * len(members) + len(FLAGS) + 1)
        self.host_blend = Blend(2 * len(members) + HOST_FLAG_COUNT)

    def evidence(self, links: Links) -> tuple[Tensor, Tensor]:
        """The inputs of the two blends. Each starts with the members' answers to its question."""
        return _evidence([member(links) for member in self.members.values()], links.facts)

    def forward(self, *inputs: Tensor) -> Tensor:
        links = self.hashing(*inputs)
        # Each link is weighed twice in one batch: as it is, and as if well known.
        facts = torch.cat([links.facts, torch.maximum(links.facts, self.well_known)])
        members = cast("Iterable[_Member]", self.members.values())
        answers = [m.weigh([torch.cat([x, x]) for x in m.read(links)], facts) for m in members]
        for_link, for_host = _evidence(answers, facts)
        host_logit = self.host_blend(for_host)
        link_logit = torch.maximum(self.link_blend(for_link), host_logit - _HOST_MARGIN)
        logits = torch.cat([link_logit, host_logit], -1).reshape(2, -1, 2)
        return torch.cat([logits[0], logits[1, :, :1]], -1)


def _evidence(answers: list[Tensor], facts: Tensor) -> tuple[Tensor, Tensor]:
    logits, flags = torch.stack(answers, -1), facts[:, FLAG_COLUMNS]
    return (
        torch.cat([logits.flatten(1), flags, facts[:, BARE : BARE + 1]], -1),
        torch.cat([logits[:, HOST:].flatten(1), flags[:, :HOST_FLAG_COUNT]], -1),
    )
