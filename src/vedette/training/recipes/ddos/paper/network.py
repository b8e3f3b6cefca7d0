"""Three bidirectional simple-RNN layers and a sigmoid."""

import torch
from torch import Tensor, nn

_UNITS = (64, 32, 16)
_DROPOUT = 0.1


class OneStepBiRnn(nn.Module):
    """A bidirectional tanh RNN over a sequence of one step, which is all that a lone flow is.

    The state starts at zero, so its weights drop out, and both directions are one product.
    """

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        directions = [nn.init.xavier_uniform_(torch.empty(units, inputs)) for _ in range(2)]
        self.weight = nn.Parameter(torch.cat(directions))
        self.bias = nn.Parameter(torch.zeros(2 * units))

    def forward(self, values: Tensor) -> Tensor:
        """[batch, inputs] to the forward states, then the backward ones."""
        return torch.tanh(nn.functional.linear(values, self.weight, self.bias))


class Scaler(nn.Module):
    """Scales as the rows given were spread. An unknown value becomes their mean."""

    centre: Tensor
    spread: Tensor
    filling: Tensor

    def __init__(self, rows: Tensor, scaling: str) -> None:
        super().__init__()
        self._logarithmic = scaling == "log"
        rows = self._bent(rows).double()
        low, high = rows.aminmax(dim=0)
        centre, spread = (low, high - low) if scaling == "range" else (rows.mean(0), rows.std(0))
        self.register_buffer("centre", centre.float())
        self.register_buffer("spread", torch.where(spread > 0, spread, 1).float())
        self.register_buffer("filling", rows.mean(0).float())

    def _bent(self, values: Tensor) -> Tensor:
        return values.sign() * values.abs().log1p() if self._logarithmic else values

    def forward(self, values: Tensor) -> Tensor:
        """[batch, features]"""
        return (
            torch.where(values.isnan(), self.filling, self._bent(values)) - self.centre
        ) / self.spread


class PaperNetwork(nn.Module):
    """[batch, features], scaled, to a logit each."""

    def __init__(self, features: int) -> None:
        super().__init__()
        widths = (features, *(2 * units for units in _UNITS))
        layers = [OneStepBiRnn(*sizes) for sizes in zip(widths, _UNITS, strict=False)]
        self.layers, self.head = nn.ModuleList(layers), nn.Linear(widths[-1], 1)

    def forward(self, values: Tensor) -> Tensor:
        """The sigmoid is left to the loss and to the score."""
        for layer in self.layers:
            values = layer(values)
            if self.training:
                values = values * torch.rand_like(values).ge_(_DROPOUT).div_(1 - _DROPOUT)
        logits: Tensor = self.head(values)
        return logits[:, 0]
