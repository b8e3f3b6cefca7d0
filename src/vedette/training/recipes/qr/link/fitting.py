"""Fits the members of the link network, and their blend."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from vedette.training.grams import GRAM_BITS
from vedette.training.loop import Batch, Epoch, Schedule, Task, fit
from vedette.training.metrics import Scores, low_alarm_recall
from vedette.training.recipes.qr.link.batches import Pool, links_of
from vedette.training.recipes.qr.link.network import (
    AGAINST_POPULAR,
    HOST,
    LINK,
    Blend,
    ByteCnn,
    GramModel,
    LinkNetwork,
)
from vedette.training.recipes.qr.link.settings import Settings

_HOST_LOSS_WEIGHT = 0.5
_CATCH_UP_RATE = 0.3
_BLEND_PRIOR = 12.0
"""How firmly the blend is held to the members' plain mean, in rows' worth of loss."""


@dataclass(frozen=True)
class Member:
    """A member of the network, and how it is trained."""

    network: nn.Module
    schedule: Schedule
    batch_size: int
    presumed: bool
    """Whether it also learns from the presumed honest hosts."""


def build_members(suffixes: int, settings: Settings) -> dict[str, Member]:
    """The untrained members."""
    torch.manual_seed(settings.seed)
    bits = min(settings.gram_bits, GRAM_BITS)
    epochs, seed = settings.gram_epochs, settings.seed
    return {
        "linear": Member(
            GramModel(suffixes, bits, width=1, gain=3, dropout=settings.linear_dropout),
            Schedule(epochs, settings.linear_rate, settings.linear_decay, seed, epsilon=3e-4),
            batch_size=1024,
            presumed=False,
        ),
        "bag": Member(
            GramModel(suffixes, max(bits - 2, 1), width=8, gain=1, dropout=settings.bag_dropout),
            Schedule(epochs, settings.bag_rate, settings.bag_decay, seed, epsilon=3e-5),
            batch_size=1024,
            presumed=True,
        ),
        "cnn": Member(
            ByteCnn(suffixes, max(settings.cnn_channels, 2), max(bits - 4, 2)),
            Schedule(settings.cnn_epochs, settings.cnn_rate, settings.cnn_decay, seed),
            batch_size=256,
            presumed=True,
        ),
    }


def catching_up(member: Member) -> Member:
    """The same member, set for one more gentle pass."""
    rate = member.schedule.learning_rate * _CATCH_UP_RATE
    schedule = replace(member.schedule, epochs=1, learning_rate=rate, seed=member.schedule.seed + 1)
    return replace(member, schedule=schedule)


def fit_member(
    member: Member,
    train: Pool,
    validation: Pool,
    checkpoint: Path,
    on_epoch: Callable[[Epoch], None],
) -> list[Epoch]:
    """Train one member on its own, so that a quick one cannot leave the others nothing to learn."""

    def validate(network: nn.Module) -> float:
        return low_alarm_recall(link_logits(network, validation), validation.phishing)

    def batches(epoch: int) -> tuple[int, Iterator[Batch]]:
        seed = (member.schedule.seed, epoch)
        return train.epoch(member.batch_size, seed, presumed=member.presumed)

    task = Task(batches, _loss, validate)
    return fit(member.network, task, member.schedule, checkpoint, on_epoch)


@torch.no_grad()
def link_logits(member: nn.Module, pool: Pool) -> Scores:
    """A member's answer for each whole link."""
    device = next(member.parameters()).device
    on_device = ({k: v.to(device) for k, v in batch.items()} for batch in pool.in_order())
    logits = torch.cat([member(links_of(batch)) for batch in on_device])
    return logits[:, LINK].cpu().double().numpy()


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    """Presumed honest hosts teach only their own question, and so cannot blur the labels."""
    logits = network(links_of(batch)).float()
    phishing, presumed = batch["phishing"], batch["presumed"]
    return (
        log_loss(logits[:, LINK], phishing, 1 - presumed)
        + log_loss(logits[:, HOST], phishing, 1 - presumed) * _HOST_LOSS_WEIGHT
        + log_loss(logits[:, AGAINST_POPULAR], phishing, phishing + presumed)
    )


def fit_blend(network: LinkNetwork, validation: Pool) -> None:
    """Weigh the members, and the flags afresh, on rows that no member has learned by heart."""
    network.eval()
    with torch.no_grad():
        parts = [network.evidence(links_of(batch)) for batch in validation.in_order()]
    labels = torch.tensor(validation.phishing).float()
    for index, blend in enumerate((network.link_blend, network.host_blend)):
        _fit_one(blend, torch.cat([part[index] for part in parts]), labels, len(network.members))


def _fit_one(blend: Blend, evidence: Tensor, labels: Tensor, members: int) -> None:
    """With few rows, the prior keeps the blend at the members' mean."""
    mean = torch.zeros_like(blend.linear.weight)
    mean[0, :members] = 1 / members
    with torch.no_grad():
        blend.linear.weight.copy_(mean)
    optimizer = torch.optim.LBFGS(blend.parameters(), max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        misfit = log_loss(blend(evidence)[:, 0], labels, reduction="sum")
        departures = [blend.linear.weight - mean, *blend.correction.parameters()]
        penalty = torch.cat([weight.flatten() for weight in departures]).square().sum()
        total = (misfit + _BLEND_PRIOR * penalty) / len(labels)
        total.backward()  # type: ignore[no-untyped-call]  # torch leaves it untyped
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]  # torch leaves it untyped
