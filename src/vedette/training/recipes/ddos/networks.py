"""The default preset's networks. Each takes raw values, so scaling is part of its ONNX file."""

import math

import torch
from torch import Tensor, nn

from vedette.ddos.detection.windows import COUNTS, FEATURES

_MOST_PACKETS = 30_000
"""Training shows few larger seconds, so any larger count looks like this one."""
_RATIOS = (
    *((name, "packets") for name in ("sizes", "sources", "conversations", "target_ports", "hosts")),
    *((name, "packets") for name in ("honest_in", "honest_out", "related_in")),
    *(("conversations", "sources"), ("source_ports", "conversations"), ("packets", "sampling")),
)
_LOG_SCALE = 4.0
_BINS = 32


class WindowNetwork(nn.Module):
    """A bidirectional GRU over successive seconds: [batch, STEPS, FEATURES] to a logit each."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(len(FEATURES) + len(_RATIOS), 2 * units),
            nn.ReLU(),
            nn.Linear(2 * units, units),
            nn.ReLU(),
        )
        self.rnn = nn.GRU(units, units // 2, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(
            nn.Linear(2 * (units // 2) + units, units), nn.ReLU(), nn.Linear(units, 1)
        )
        self._tops, self._bottoms = ([FEATURES.index(pair[i]) for pair in _RATIOS] for i in (0, 1))

    def forward(self, windows: Tensor) -> Tensor:
        """The last step is the one judged."""
        counts = torch.log1p(windows[..., : len(COUNTS)].clamp(min=0))
        ratios = (counts[..., self._tops] - counts[..., self._bottoms]).clamp(-10, 10)
        capped = counts.clamp(max=math.log(_MOST_PACKETS))
        values = [capped / _LOG_SCALE * 2 - 2, ratios / 2, windows[..., len(COUNTS) :] * 2]
        steps = self.embed(torch.cat(values, -1))
        _, ends = self.rnn(steps)
        logits: Tensor = self.head(torch.cat([ends[0], ends[1], steps[:, -1]], -1))
        return logits[:, 0]


class FlowNetwork(nn.Module):
    """Perceptrons over a flow's features, [batch, features] with NaN for the unknown.

    Each logarithm is spread over overlapping bins, which lets a member draw sharp lines as a
    tree would. The members' logits are averaged.
    """

    edges: Tensor
    widths: Tensor

    def __init__(self, examples: Tensor, units: int, members: int, dropout: float) -> None:
        super().__init__()
        edges = _edges(examples.log1p())
        self.register_buffer("edges", edges[:, :-1])
        self.register_buffer("widths", edges.diff().clamp(min=0.02))
        self.first = nn.Linear(examples.shape[1] * (_BINS + 1), units * members)
        self.rests = nn.ModuleList(
            nn.Sequential(
                nn.ReLU(),
                nn.Dropout(dropout),
                nn.Linear(units, units),
                nn.ReLU(),
                nn.Linear(units, 1),
            )
            for _ in range(members)
        )

    def members(self, flows: Tensor) -> Tensor:
        """[batch, members]"""
        known = (flows >= 0)[..., None]
        values = torch.where(known, flows[..., None], 0).log1p()
        bins = ((values - self.edges) / self.widths).clamp(0, 1) - 0.5
        hidden = self.first((torch.cat([bins, torch.ones_like(values)], -1) * known).flatten(1))
        parts = hidden.split(self.first.out_features // len(self.rests), 1)
        return torch.cat([rest(part) for rest, part in zip(self.rests, parts, strict=True)], 1)

    def forward(self, flows: Tensor) -> Tensor:
        """A logit for each."""
        return self.members(flows).mean(1)


def _edges(values: Tensor) -> Tensor:
    """[features, _BINS + 1]: half follow the rows, and half their different values."""
    found = []
    for column in values.T:
        known = torch.cat([column[~column.isnan()], torch.zeros(1)])
        common = torch.unique(known.quantile(torch.linspace(0, 1, _BINS // 2 + 1)))
        spread = torch.unique(known).quantile(torch.linspace(0, 1, _BINS + 3 - len(common))[1:-1])
        found.append(torch.cat([common, spread]).sort().values)
    return torch.stack(found)
