"""TMA-Net: three kinds of attention over the ViT features of a frame's boxes."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from vedette.training.recipes.video.settings import MODALITIES, Settings


class TmaNet(nn.Module):
    """With one modality there is nothing to cross with, so that block falls away."""

    def __init__(self, features: int, settings: Settings) -> None:
        super().__init__()
        self.chosen = [n for n, name in enumerate(MODALITIES) if name in settings.modalities]
        count, width, heads = len(self.chosen), settings.width, settings.heads
        self.pooling = settings.pooling
        self.dropout = nn.Dropout(settings.dropout)
        self.narrow = nn.Identity() if width == features else _Linears(count, features, width)
        self.blocks = nn.ModuleList()
        if "self" in settings.blocks:
            self.blocks.append(Attention(count, width, heads, across=False))
        if "cross" in settings.blocks and count > 1:
            self.blocks.append(Attention(count, width, heads, across=True))
        self.fusion = GlobalAttention(count, width, heads) if "global" in settings.blocks else None
        self.norm = nn.LayerNorm(width)
        self.dense = nn.Linear(width, 2)

    def forward(self, features: Tensor, present: Tensor) -> Tensor:
        """Logits (frames, 2), normal then abnormal, from features (frames, boxes, 3, width).

        `present` (frames, boxes) tells boxes from padding. Every frame needs a box.
        """
        tokens = features.permute(2, 0, 1, 3)[self.chosen].float()
        tokens = self.narrow(self.dropout(tokens))
        for block in self.blocks:
            tokens = block(tokens, present)
        fused = self.norm(self.fusion(tokens, present) if self.fusion else tokens.sum(0))
        there = present.unsqueeze(-1)
        if self.pooling == "max":
            pooled = fused.masked_fill(~there, -math.inf).amax(1)
        else:
            pooled = (fused * there).sum(1) / there.sum(1)
        logits: Tensor = self.dense(self.dropout(pooled))
        return logits


class Attention(nn.Module):
    """Each modality's boxes query their own modality or, `across`, the others joined."""

    def __init__(self, count: int, width: int, heads: int, *, across: bool) -> None:
        super().__init__()
        self.heads, self.across = heads, across
        self.project = _Linears(count, width, 3 * width)
        self.out = _Linears(count, width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        """Tokens are (modalities, frames, boxes, width), in and out."""
        queries, keys, values = self.project(tokens).chunk(3, -1)
        if self.across:
            shifts = range(1, len(tokens))
            keys, values = (torch.cat([t.roll(n, 0) for n in shifts], 2) for t in (keys, values))
            present = present.repeat(1, len(shifts))
        attended = _attend(queries, keys, values, present, self.heads)
        result: Tensor = self.norm(tokens + self.out(attended))
        return result


class GlobalAttention(nn.Module):
    """Sums alpha times each modality's self-attention and beta times its attention to another."""

    def __init__(self, count: int, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = _Linears(count, width, 3 * width)
        # The first `count` are the alphas; each further run holds the betas for one shift.
        self.weights = nn.Parameter(torch.full((count * count,), 1 / count))

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        """From (modalities, frames, boxes, width) to (frames, boxes, width)."""
        queries, keys, values = self.project(tokens).chunk(3, -1)
        shifts = range(len(tokens))
        keys, values = (torch.cat([t.roll(n, 0) for n in shifts]) for t in (keys, values))
        pairs = _attend(queries.repeat(len(shifts), 1, 1, 1), keys, values, present, self.heads)
        return (self.weights.view(-1, 1, 1, 1) * pairs).sum(0)


class _Linears(nn.Module):
    """A linear layer for each modality, computed together."""

    def __init__(self, count: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(count, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(count * outputs))

    def forward(self, tokens: Tensor) -> Tensor:
        bias = self.bias.view(len(tokens), 1, -1)
        outputs = torch.baddbmm(bias, tokens.flatten(1, 2), self.weight)
        return outputs.view(*tokens.shape[:3], -1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, present: Tensor, heads: int) -> Tensor:
    """Multi-head attention within each frame, on (sets, frames, boxes, width)."""
    split = [torch.unflatten(t, -1, (heads, -1)).transpose(2, 3) for t in (queries, keys, values)]
    mask = present[None, :, None, None, :]
    attended = functional.scaled_dot_product_attention(split[0], split[1], split[2], mask)
    return attended.transpose(2, 3).flatten(3)
