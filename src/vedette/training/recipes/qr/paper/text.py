"""The text encoders: DistilBERT's frozen and trained halves, and the student's small one."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import DistilBertConfig, DistilBertModel

from vedette.training.recipes.qr.paper.inputs import TEXT_TOKENS

STUDENT_WIDTH = 256
_STUDENT_TABLE_WIDTH = 32
_TEXTS_AT_ONCE = 8


def _through(layer: Any, queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """One DistilBERT layer's output at `queries`, which are the first of `states` or all."""
    attention = layer.attention

    def heads(values: Tensor) -> Tensor:
        shape = (values.shape[0], -1, attention.n_heads, attention.dim // attention.n_heads)
        return values.reshape(shape).transpose(1, 2)

    attended = functional.scaled_dot_product_attention(
        heads(attention.q_lin(queries)),
        heads(attention.k_lin(states)),
        heads(attention.v_lin(states)),
        mask[:, None, None],
        dropout_p=attention.dropout.p if layer.training else 0.0,
    )
    mixed = layer.sa_layer_norm(attention.out_lin(attended.transpose(1, 2).flatten(2)) + queries)
    output: Tensor = layer.output_layer_norm(layer.ffn(mixed) + mixed)
    return output


def _all_tokens(layers: Iterable[nn.Module], states: Tensor, mask: Tensor) -> Tensor:
    for layer in layers:
        states = _through(layer, states, states, mask)
    return states


def _first_token(layers: Iterable[nn.Module], states: Tensor, mask: Tensor) -> Tensor:
    """Nothing reads the last layer's other tokens, so they are not computed."""
    *earlier, last = layers
    states = _all_tokens(earlier, states, mask)
    return _through(last, states[:, :1], states, mask)[:, 0]


class FrozenText(nn.Module):
    """The embeddings and the lower half of the layers."""

    def __init__(self, encoder: DistilBertModel) -> None:
        super().__init__()
        self.embeddings = encoder.embeddings
        self.layers = encoder.transformer.layer[: encoder.config.n_layers // 2]
        self.width: int = encoder.config.dim
        self.requires_grad_(False).eval()

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """(batch, length) to (batch, length, width). `mask` is false on padding."""
        return _all_tokens(self.layers, self.embeddings(tokens), mask)


class TeacherText(nn.Module):
    """The upper half of the layers."""

    def __init__(self, encoder: DistilBertModel) -> None:
        super().__init__()
        self.layers = encoder.transformer.layer[encoder.config.n_layers // 2 :]

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """What `FrozenText` gave, to the first token's (batch, width)."""
        # Texts of like length run together. Sorting whole batches so would skew batch norm.
        lengths = mask.sum(1)
        order, firsts = lengths.argsort(), []
        for rows in torch.split(order, _TEXTS_AT_ONCE):
            end = lengths[rows[-1]]
            firsts.append(_first_token(self.layers, states[rows, :end], mask[rows, :end]))
        return torch.cat(firsts)[order.argsort()]


class StudentText(nn.Module):
    """Two narrow layers over the teacher's whole vocabulary, in a table of few columns."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        config = DistilBertConfig(
            vocab_size=1, dim=STUDENT_WIDTH, hidden_dim=3 * STUDENT_WIDTH, n_layers=2, n_heads=4
        )
        self.table = nn.Embedding(vocabulary_size, _STUDENT_TABLE_WIDTH)
        self.widen = nn.Linear(_STUDENT_TABLE_WIDTH, STUDENT_WIDTH)
        self.positions = nn.Parameter(
            config.initializer_range * torch.randn(TEXT_TOKENS, STUDENT_WIDTH)
        )
        self.norm = nn.LayerNorm(STUDENT_WIDTH)
        self.layers = DistilBertModel(config).transformer.layer

    @torch.no_grad()
    def inherit(self, frozen: FrozenText) -> None:
        """Start the table from the principal components of the teacher's."""
        table = frozen.embeddings.word_embeddings.weight
        centred = table - table.mean(0)
        components = centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -_STUDENT_TABLE_WIDTH:]
        self.table.weight.copy_(components / components.std(0))

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """(batch, length) to the first token's (batch, STUDENT_WIDTH)."""
        states = self.widen(self.table(tokens)) + self.positions[: tokens.shape[1]]
        return _first_token(self.layers, self.norm(states), mask)
