"""Fits the default preset's two networks."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from vedette.ddos.arrays import Array
from vedette.ddos.detection import windows
from vedette.ddos.detection.judge import STEPS
from vedette.ddos.flows.features import FEATURES
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit
from vedette.training.recipes.ddos.flow_examples import FlowExamples
from vedette.training.recipes.ddos.networks import FlowNetwork, WindowNetwork
from vedette.training.recipes.ddos.settings import Settings
from vedette.training.recipes.ddos.window_examples import WindowExamples

OnEpoch = Callable[[Epoch], None]

_BATCH = 256
_FLOW_STEPS = 300
_WINDOW_DECAY = 0.1
_HONEST_WEIGHT = 2.0
_COUNT_NOISE, _SHARE_NOISE, _BORROWED_SHARE = 0.1, 0.04, 0.3
_CONTEXT = slice(windows.COUNTS.index("honest_in"), len(windows.COUNTS))
_SHARES = slice(_CONTEXT.stop, _CONTEXT.stop + len(windows.SHARES))
_EDGE_ROWS = 50_000
_FEATURE_LOSS = 0.25
# Other flow meters leave these out together.
_WINDOWS = [FEATURES.index(name) for name in ("fwd_window", "bwd_window", "fwd_header")]


def fit_windows(
    training: WindowExamples,
    validation: WindowExamples,
    settings: Settings,
    checkpoint: Path,
    on_epoch: OnEpoch,
) -> tuple[WindowNetwork, list[Epoch]]:
    """The network, and its history."""
    torch.manual_seed(settings.seed)
    network = WindowNetwork(settings.window_units)

    def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
        random = np.random.default_rng([settings.seed, epoch])
        parts = np.array_split(random.permutation(len(training)), max(1, len(training) // _BATCH))
        return len(parts), (
            _batch(_shaken(training.sequences[rows], random), training.attack[rows])
            for rows in parts
        )

    def loss(network: nn.Module, batch: Batch) -> Tensor:
        weight = torch.where(batch["attack"] > 0, 1, _HONEST_WEIGHT)
        with torch.autocast(batch["attack"].device.type, enabled=False):
            return binary_cross_entropy_with_logits(
                network(batch["values"]), batch["attack"], weight
            )

    task = Task(
        batches,
        loss,
        lambda net: likelihood(net, validation.sequences, validation.attack, validation.attack),
    )
    schedule = Schedule(settings.window_epochs, settings.window_rate, _WINDOW_DECAY, settings.seed)
    return network, fit(network, task, schedule, checkpoint, on_epoch)


def fit_flows(
    training: FlowExamples,
    validation: FlowExamples,
    settings: Settings,
    checkpoint: Path,
    on_epoch: OnEpoch,
) -> tuple[FlowNetwork, list[Epoch]]:
    """The network, and its history."""
    torch.manual_seed(settings.seed)
    chances = _chances(training)
    typical = training.features[
        np.random.default_rng(settings.seed).choice(len(chances), _EDGE_ROWS, p=chances)
    ]
    network = FlowNetwork(
        torch.from_numpy(typical), settings.flow_units, settings.flow_members, settings.flow_dropout
    )

    def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
        random = np.random.default_rng([settings.seed, epoch])
        drawn = random.choice(len(chances), (_FLOW_STEPS, _BATCH), p=chances)
        share = settings.flow_missing_share
        return _FLOW_STEPS, (
            _batch(_with_gaps(training.features[rows], share, random), training.attack[rows])
            for rows in drawn
        )

    def loss(_: nn.Module, batch: Batch) -> Tensor:
        logits = network.members(batch["values"]).float()
        return binary_cross_entropy_with_logits(logits, batch["attack"][:, None].expand_as(logits))

    task = Task(
        batches,
        loss,
        lambda net: likelihood(net, validation.features, validation.attack, validation.stratum),
    )
    schedule = Schedule(
        settings.flow_epochs, settings.flow_rate, settings.flow_decay, settings.seed
    )
    return network, fit(network, task, schedule, checkpoint, on_epoch)


def likelihood(network: nn.Module, values: Array, attack: Array, strata: Array) -> float:
    """The mean chance given to the right answer, with each stratum counting alike."""
    device = next(network.parameters()).device
    with torch.no_grad():
        parts = torch.split(torch.from_numpy(values), 4096)
        chance = torch.cat([network(part.to(device)).sigmoid().cpu() for part in parts]).numpy()
    _, stratum = np.unique(strata, return_inverse=True)
    return float(
        np.mean(np.bincount(stratum, np.where(attack, chance, 1 - chance)) / np.bincount(stratum))
    )


def _batch(values: Array, attack: Array) -> Batch:
    return {"values": torch.from_numpy(values), "attack": torch.from_numpy(attack).float()}


def _shaken(sequences: Array, random: np.random.Generator) -> Array:
    """Each as it might have been: a little off, begun later, or beside other traffic.

    The seconds of one scene are so alike that the network would otherwise learn them by heart.
    """
    count, counts = len(sequences), len(windows.COUNTS)
    shaken = sequences.copy()
    factors = np.exp(random.normal(0, _COUNT_NOISE, (count, 1, counts)))
    shaken[..., :counts] *= np.where(sequences[..., :counts] > 1, factors, 1)
    busy = sequences[..., :1] > 0
    shaken[..., _SHARES] += random.normal(0, _SHARE_NOISE, shaken[..., _SHARES].shape) * busy
    borrowed = np.flatnonzero(random.random(count) < _BORROWED_SHARE)
    others = sequences[random.integers(count, size=len(borrowed)), -1:, _CONTEXT]
    shaken[borrowed, :, _CONTEXT] += others * busy[borrowed]
    first = random.integers(-STEPS, STEPS, (count, 1, 1))
    kept: Array = shaken * (np.arange(STEPS)[:, None] >= first)
    return kept


def _chances(examples: FlowExamples) -> Array:
    """A stratum counts by the cube root of its different rows, so small ones are heard too."""
    _, stratum, sizes = np.unique(examples.stratum, return_inverse=True, return_counts=True)
    rows = np.column_stack([stratum, np.nan_to_num(examples.features, nan=-1)]).astype(np.float32)
    _, first = np.unique(rows.view(f"V{rows.shape[1] * 4}"), return_index=True)
    weight = (np.cbrt(np.bincount(stratum[first])) / sizes)[stratum]
    totals = np.bincount(examples.attack, weight)
    weight /= totals[examples.attack.astype(int)]
    chances: Array = weight / weight.sum()
    return chances


def _with_gaps(features: Array, share: float, random: np.random.Generator) -> Array:
    """As tables with columns missing would give them."""
    lost = random.random(features.shape) < _FEATURE_LOSS * 2 * random.random((len(features), 1))
    lost[:, _WINDOWS] |= random.random((len(features), 1)) < _FEATURE_LOSS
    return np.where(lost & (random.random((len(features), 1)) < share), np.float32("nan"), features)
