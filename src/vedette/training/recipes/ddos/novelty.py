"""Stands in for floods over real connections, where the training data has none to learn from."""

import numpy as np
import torch
from torch import Tensor, nn

from vedette.ddos.arrays import Array
from vedette.ddos.flows.features import FEATURES
from vedette.training.metrics import threshold_at
from vedette.training.recipes.ddos.flow_examples import FlowExamples

_LENGTHS = [
    FEATURES.index(f"{side}_{s}") for side in ("fwd", "bwd") for s in ("max", "mean", "std")
]
_TCP = FEATURES.index("tcp")
_CENTRES, _ROUNDS = 48, 12
_LEAST_CONNECTIONS, _ENOUGH_ATTACKS = 500, 100
_STEEPNESS = 4.0


def _are_connections(features: Tensor) -> Tensor:
    """TCP with data both ways."""
    return (features[:, _TCP] > 0) & (features[:, _LENGTHS[0]] > 0) & (features[:, _LENGTHS[3]] > 0)


class WithNovelty(nn.Module):
    """The network's logit, raised for a connection with packet sizes unlike any honest one's."""

    scale: Tensor
    centres: Tensor

    def __init__(self, network: nn.Module, honest: Tensor, threshold: float) -> None:
        super().__init__()
        self.network, self.threshold, self.limit = network, threshold, 1.0
        lengths = honest[:, _LENGTHS].nan_to_num()
        self.register_buffer("scale", lengths.std(0) + 1)
        self.register_buffer("centres", _k_means(lengths / self.scale))

    def distance(self, flows: Tensor) -> Tensor:
        """From the nearest kind of honest connection, over the sizes that are known."""
        lengths = (flows[:, _LENGTHS] / self.scale)[:, None]
        apart = torch.where(lengths >= 0, lengths - self.centres, 0)
        return (apart * apart).sum(2).amin(1).sqrt() * _are_connections(flows)

    def forward(self, flows: Tensor) -> Tensor:
        """A distance of `limit` gives the network's threshold."""
        odd = self.threshold + _STEEPNESS * torch.log(self.distance(flows) / self.limit + 1e-6)
        return torch.maximum(self.network(flows), odd)


def with_novelty(
    network: nn.Module,
    training: FlowExamples,
    validation: FlowExamples,
    threshold: float,
    share: float,
) -> nn.Module:
    """The network itself if it has seen such floods. `share` of honest rows may count as novel."""
    features = torch.from_numpy(training.features)
    connections: Array = _are_connections(features).numpy()
    honest = connections & ~training.attack
    attacks = np.count_nonzero(connections & training.attack)
    if not share or attacks >= _ENOUGH_ATTACKS or honest.sum() < _LEAST_CONNECTIONS:
        return network
    guarded = WithNovelty(network, features[torch.from_numpy(honest)], threshold)
    distances = guarded.distance(torch.from_numpy(validation.features[~validation.attack]))
    guarded.limit = max(1.0, threshold_at(distances.double().numpy(), share))
    return guarded


def _k_means(points: Tensor) -> Tensor:
    centres = points[
        torch.randperm(len(points), generator=torch.Generator().manual_seed(0))[:_CENTRES]
    ]
    for _ in range(_ROUNDS):
        nearest = torch.cdist(points, centres).argmin(1)[:, None].expand_as(points)
        centres = centres.scatter_reduce(0, nearest, points, "mean", include_self=False)
    return centres
