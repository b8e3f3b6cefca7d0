"""The networks. Each turns framed pieces (batch, length + 2) into logits (batch, length)."""

import copy
import logging
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from vedette.core.errors import DataError
from vedette.training.export import TABLES_AND_MATRICES, to_onnx
from vedette.training.grams import Table

_GRAM_ROWS = 524_287
_GRAM_MULTIPLIER = 40_503
_GRAM_GAIN = 8.0
_GRAM_REACH = 32


def load_encoder(name: str, *, dropout: bool = True) -> tuple[transformers.BertModel, str]:
    """A pretrained BERT, with its tokenizer as JSON."""
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]  # It has no hints.
    rates = () if dropout else ("hidden_dropout_prob", "attention_probs_dropout_prob")
    off: dict[str, Any] = dict.fromkeys(rates, 0.0)
    try:
        # On a CPU, plain attention trains short windows much faster than the fused kind.
        encoder = transformers.BertModel.from_pretrained(
            name, dtype=torch.float32, attn_implementation="eager", **off
        )
        return encoder, transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
    except (OSError, ValueError) as error:
        raise DataError(
            f"Cannot load the encoder {name}; name another, or its folder, in --settings. {error}"
        ) from error


def exported(network: nn.Module) -> bytes:
    """As a quantised ONNX file."""
    example = {"pieces": torch.ones((1, 8), dtype=torch.int64)}
    axes = {"pieces": ("batch", "length")}
    return to_onnx(network, example, axes, TABLES_AND_MATRICES, seven_bit=True)


class Phrases(nn.Module):
    """A linear model of the runs of one to three pieces near each piece."""

    def __init__(self) -> None:
        super().__init__()
        self.table = Table(_GRAM_ROWS, 1, 0.0)

    def forward(self, pieces: Tensor) -> Tensor:
        one = pieces[:, 1:-1]
        two = ((one + 1) * _GRAM_MULTIPLIER + pieces[:, :-2]) % _GRAM_ROWS
        three = (two * _GRAM_MULTIPLIER + pieces[:, 2:]) % _GRAM_ROWS
        weights = self.table(torch.stack([one, two, three], 1)).sum((1, 3))
        near = functional.avg_pool1d(
            weights[:, None], 2 * _GRAM_REACH + 1, 1, _GRAM_REACH, count_include_pad=False
        )
        return near[:, 0] * _GRAM_GAIN


class Tagger(nn.Module):
    """Says of each piece whether a machine wrote it."""

    def __init__(self, encoder: transformers.BertModel) -> None:
        super().__init__()
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer
        self.head = nn.Linear(encoder.config.hidden_size, 1)

    def forward(self, pieces: Tensor) -> Tensor:
        states = self.embeddings(pieces)
        for layer in self.layers:
            states = layer(states)
        logits: Tensor = self.head(states[:, 1:-1])[..., 0].float()
        return logits

    def thinned(self, layers: int) -> "Tagger":
        """A copy that keeps so many of the lowest layers."""
        thin = copy.deepcopy(self)
        thin.layers = thin.layers[:layers]
        return thin


class Blend(nn.Module):
    """The tagger, joined with a share of the phrases' answer."""

    def __init__(self, tagger: Tagger, phrases: Phrases, phrase_share: float) -> None:
        super().__init__()
        self.tagger, self.phrases, self.phrase_share = tagger, phrases, phrase_share

    def forward(self, pieces: Tensor) -> Tensor:
        return torch.lerp(self.tagger(pieces), self.phrases(pieces), self.phrase_share)


class Classifier(nn.Module):
    """BERT with its usual head. Every piece gets the answer for the whole window."""

    def __init__(self, encoder: transformers.BertModel) -> None:
        super().__init__()
        self.embeddings, self.layers = encoder.embeddings, encoder.encoder.layer
        self.head = nn.Sequential(
            encoder.pooler or nn.Identity(),
            nn.Dropout(encoder.config.hidden_dropout_prob),
            nn.Linear(encoder.config.hidden_size, 1),
        )

    def forward(self, pieces: Tensor, present: Tensor | None = None) -> Tensor:
        states = self.embeddings(pieces)
        mask = None if present is None else present[:, None, None].float().log()
        for layer in self.layers:
            states = layer(states, mask)
        logits: Tensor = self.head(states).float()
        return logits.expand_as(pieces[:, 1:-1])
