"""The context network: attention over word tokens, link tokens and picture patches.

It takes the arrays of `judging.context.features` and gives (batch, 3) logits: that the words give
a fraud away, that the picture does, and that the code covers another. Any input may be missing,
and padding never changes a result.
"""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from vedette.qr.judging.context.features import FACTS, TOKEN_BYTES
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN
from vedette.training.grams import Grams, Table, coarser

PATCHES, PATCH_WIDTH = (SURROUNDINGS_PIXELS // 16) ** 2, 64
HAS_PICTURE = FACTS.index("has_picture")

_SHORTEST_GRAM, _LONGEST_GRAM = 3, 7
_GRAM_WIDTH = 16
_LINK_BITS = 10
_HEADS = 4
_QUESTIONS = 2
_LEAST_CONTRAST = 8.0
_ANSWER_GAIN = 0.3


@dataclass(frozen=True)
class Shape:
    """The size of a network."""

    bits: int
    """The table of n-grams has 2 to this power rows."""
    width: int
    layers: int


class _Dense(nn.Module):
    """A linear layer whose weights keep their names in ONNX, so that training can go on."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * (3 * inputs) ** -0.5)
        self.bias = nn.Parameter(torch.randn(outputs) * 0.01)

    def forward(self, values: Tensor) -> Tensor:
        return values @ self.weight + self.bias


class Eye(nn.Module):
    """Turns the surroundings of a code into patches, and looks for another code beneath it."""

    around: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The code's own modules would only tell the length of its link.
        offsets = (torch.arange(SURROUNDINGS_PIXELS) + 0.5 - SURROUNDINGS_PIXELS / 2).abs()
        outside = offsets > SURROUNDINGS_PIXELS / SURROUNDINGS_SPAN / 2
        self.register_buffer("around", (outside[:, None] | outside).float(), persistent=False)
        layers: list[nn.Module] = []
        steps = ((1, 16, 2), (16, 32, 2), (32, 32, 1), (32, 48, 2), (48, PATCH_WIDTH, 2))
        for inputs, outputs, stride in steps:
            layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)]
            layers += [nn.BatchNorm2d(outputs), nn.ReLU()]
        self.layers = nn.Sequential(*layers)
        self.cover = nn.Sequential(_Dense(2 * PATCH_WIDTH, 32), nn.ReLU(), _Dense(32, 1))

    def settle(self) -> Self:
        """Fold batch normalisation into the convolutions, after which it learns no more."""
        layers: list[Any] = list(self.eval().layers)
        folded = map(fuse_conv_bn_eval, layers[0::3], layers[1::3])
        self.layers = nn.Sequential(*(part for conv in folded for part in (conv, nn.ReLU())))
        return self

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, PATCHES, PATCH_WIDTH) patches and (batch, 1) logits."""
        grey = picture.float().unsqueeze(1)
        grey = grey - grey.mean((2, 3), keepdim=True)
        contrast = (grey * grey).mean((2, 3), keepdim=True).sqrt() + _LEAST_CONTRAST
        patches = self.layers(grey / contrast * self.around).flatten(2).transpose(1, 2)
        pooled = torch.cat([patches.amax(1, keepdim=True), patches.mean(1, keepdim=True)], -1)
        return patches, self.cover(pooled).squeeze(1)


class _Tokens(nn.Module):
    """A token for each stretch of bytes: the sum of its n-grams. It needs no spaces or vocabulary,
    so it reads any script, and words that OCR ran together."""

    def __init__(self, bits: int, width: int, dropout: float) -> None:
        super().__init__()
        self.bits, self.dropout = bits, dropout
        self.grams = Grams(_LONGEST_GRAM, family=2)
        self.table = Table(1 << bits, _GRAM_WIDTH, 0.01, padded=True)
        self.project = _Dense(_GRAM_WIDTH, width)

    def forward(self, text: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """(batch, tokens, width), whether each is there, and (batch, 1, width) for them all."""
        text = text.long()
        rows = coarser(self.grams(text)[:, :, _SHORTEST_GRAM - 1 :], self.bits)
        if self.training:
            rows = rows * (torch.rand(rows.shape, device=rows.device) > self.dropout)
        per_token = TOKEN_BYTES * (_LONGEST_GRAM - _SHORTEST_GRAM + 1)
        sums = self.table(rows.reshape(rows.shape[0], -1, per_token)).sum(2)
        sums = sums / (1 - self.dropout * self.training) / per_token**0.5
        present = text[:, ::TOKEN_BYTES] > 0
        count = present.float().sum(1)[:, None, None].clamp(min=1)
        whole = sums.sum(1, keepdim=True) / count.sqrt()
        return self.project(sums), present, self.project(whole)


class _Layer(nn.Module):
    """Self-attention, then a perceptron."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.before_attention, self.before_mixing = nn.LayerNorm(width), nn.LayerNorm(width)
        self.ask, self.offer = _Dense(width, width), _Dense(width, 2 * width)
        self.join = _Dense(width, width)
        self.mix = nn.Sequential(_Dense(width, 2 * width), nn.ReLU(), _Dense(2 * width, width))

    def forward(self, tokens: Tensor, absent: Tensor, *, questions_only: bool) -> Tensor:
        normal = self.before_attention(tokens)
        keys, values = map(self._by_head, self.offer(normal).split(self.width, -1))
        if questions_only:
            tokens, normal = tokens[:, :_QUESTIONS], normal[:, :_QUESTIONS]
        affinity = self._by_head(self.ask(normal)) @ keys.transpose(2, 3)
        weights = (affinity * (self.width / _HEADS) ** -0.5 + absent).softmax(-1)
        tokens = tokens + self.join((weights @ values).transpose(1, 2).flatten(2))
        mixed: Tensor = tokens + self.mix(self.before_mixing(tokens))
        return mixed

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(tokens.shape[0], -1, _HEADS, self.width // _HEADS).transpose(1, 2)


class Fusion(nn.Module):
    """Two question tokens, one about the words and one about the picture, attend to everything."""

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        width = shape.width
        self.words = _Tokens(shape.bits, width, dropout)
        self.link = _Tokens(min(_LINK_BITS, shape.bits), width, dropout)
        self.patches = _Dense(PATCH_WIDTH, width)
        self.facts = _Dense(len(FACTS), width)
        self.questions = nn.Parameter(torch.randn(_QUESTIONS, width) * 0.5)
        self.lean = _Dense(width, 1)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.answers = nn.Parameter(torch.randn(_QUESTIONS, width) * width**-0.5)

    def forward(self, words: Tensor, link: Tensor, patches: Tensor, facts: Tensor) -> Tensor:
        """(batch, 2) logits."""
        word_tokens, has_word, gist = self.words(words)
        link_tokens, has_link, _ = self.link(link)
        questions = self.questions + self.facts(facts.unsqueeze(1)) + gist
        tokens = torch.cat([questions, word_tokens, link_tokens, self.patches(patches)], 1)
        has_patch = torch.ones_like(patches[:, :, 0]) * facts[:, HAS_PICTURE : HAS_PICTURE + 1]
        present = [torch.ones_like(questions[:, :, 0]), has_word, has_link, has_patch]
        absent = (torch.cat([part.float() for part in present], 1)[:, None, None] - 1) * 1e4
        for number, layer in enumerate(self.layers, start=1):
            tokens = layer(tokens, absent, questions_only=number == len(self.layers))
        # Attention's answer is bounded, and so ranks the plainest lures no higher than the rest.
        leaning = functional.pad(self.lean(gist)[:, 0], (0, _QUESTIONS - 1))
        logits: Tensor = (self.norm(tokens) * self.answers).sum(-1) * _ANSWER_GAIN + leaning
        return logits


class ContextNetwork(nn.Module):
    """What a bundle holds."""

    def __init__(self, eye: Eye, fusion: Fusion) -> None:
        super().__init__()
        self.eye, self.fusion = eye, fusion

    def forward(self, words: Tensor, link: Tensor, picture: Tensor, facts: Tensor) -> Tensor:
        patches, cover = self.eye(picture)
        return torch.cat([self.fusion(words, link, patches, facts), cover], -1)
