"""The networks. Each turns framed pieces (batch, length + 2) into logits (batch, length)."""

import copy
import logging
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from vedette.core.errors import DataError
from vedette.training.export import TABLES_AND_MATRICES, to_onnx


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

    def averaged_with(self, other: "Tagger") -> "Tagger":
        """A copy with the mean of both sets of weights, which must stem from one network."""
        mean, theirs = copy.deepcopy(self), other.state_dict()
        mean.load_state_dict({n: (own + theirs[n]) / 2 for n, own in self.state_dict().items()})
        return mean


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
