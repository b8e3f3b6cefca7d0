"""The one training loop: Adam with a cosine or plateau schedule, resumable after every epoch."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from vedette.training.progress import Tell

Batch = Mapping[str, Tensor]

_WARM_UP_SHARE = 0.03
_MAX_GRADIENT_NORM = 1.0
_PLATEAU_CUT = 0.1


@dataclass(frozen=True)
class Plateau:
    """What to do after so many epochs in a row without a better validation."""

    cut_after: int
    """The rate falls tenfold."""
    stop_after: int


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to learn."""

    epochs: int
    learning_rate: float
    weight_decay: float
    seed: int
    epsilon: float = 1e-8
    """Adam's. A large one slows the weights of rare inputs, which then overfit less."""
    plateau: Plateau | None = None
    """Takes the place of warm-up and cosine decay."""
    plain_adam: bool = False
    """Weight decay is an L2 penalty on every parameter, in place of AdamW's on the matrices."""
    optimizer: Callable[[list[nn.Parameter]], torch.optim.Optimizer] | None = None
    """Makes the optimiser that takes Adam's place. The loop still sets its learning rate."""


@dataclass(frozen=True)
class Task:
    """What to learn. An epoch's batches depend on its number alone, so a run resumes exactly."""

    batches: Callable[[int], tuple[int, Iterable[Batch]]]
    """How many an epoch has, and the batches."""
    loss: Callable[[nn.Module, Batch], Tensor]
    validate: Callable[[nn.Module], float]
    """Higher is better."""


@dataclass(frozen=True)
class Epoch:
    """The outcome of one pass."""

    number: int
    loss: float
    validation: float


def telling(name: str, tell: Tell) -> Callable[[Epoch], None]:
    """An `on_epoch` that tells each epoch of the network called `name` in a line."""

    def report(epoch: Epoch) -> None:
        tell(
            f"{name}, epoch {epoch.number}: loss {epoch.loss:.4f}, "
            f"validation {epoch.validation:.2%}"
        )

    return report


def fit(
    network: nn.Module,
    task: Task,
    schedule: Schedule,
    checkpoint: Path | None,
    on_epoch: Callable[[Epoch], None],
) -> list[Epoch]:
    """Train `network` in place, on a GPU if there is one; it ends on the CPU, at its best epoch.

    If `checkpoint` exists, training goes on from it. With None, nothing is saved.
    """
    accelerator = Accelerator()
    network.to(accelerator.device)
    optimizer = _optimizer(network.parameters(), schedule)
    history: list[Epoch] = []
    best = _copy_weights(network)
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = [Epoch(*row) for row in saved["history"]], saved["best"]

    for number in range(len(history), schedule.epochs):
        if schedule.plateau and schedule.plateau.stop_after in _flat_epochs(history):
            break
        torch.manual_seed(schedule.seed * 1000 + number)
        loss = _train_epoch(network, task, optimizer, accelerator, schedule, history)
        network.eval()
        with torch.no_grad():
            epoch = Epoch(number + 1, loss, task.validate(network))
        if all(epoch.validation >= earlier.validation for earlier in history):
            best = _copy_weights(network)
        history.append(epoch)
        if checkpoint:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            rows = [(e.number, e.loss, e.validation) for e in history]
            _save(state | {"best": best, "history": rows}, checkpoint)
        on_epoch(epoch)

    network.load_state_dict(best)
    network.cpu().eval()
    return history


def mixed_precision(device: torch.device) -> torch.autocast:
    """A context that computes in bfloat16, where the device is fast at it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device))


def _save(state: Mapping[str, object], checkpoint: Path) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    # Renaming is atomic, so a kill never leaves half a checkpoint.
    torch.save(state, partial := checkpoint.with_suffix(".partial"))
    partial.replace(checkpoint)


def _train_epoch(
    network: nn.Module,
    task: Task,
    optimizer: torch.optim.Optimizer,
    accelerator: Accelerator,
    schedule: Schedule,
    history: Sequence[Epoch],
) -> float:
    network.train()
    device = accelerator.device
    steps, batches = task.batches(len(history))
    total = 0.0
    for step, batch in enumerate(batches):
        rate = _rate(schedule, history, (step + 0.5) / steps)
        for group in optimizer.param_groups:
            group["lr"] = schedule.learning_rate * rate
        with mixed_precision(device):
            loss = task.loss(network, {name: value.to(device) for name, value in batch.items()})
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
        optimizer.step()
        optimizer.zero_grad()
        total += loss.item()
    return total / steps


def _rate(schedule: Schedule, history: Sequence[Epoch], share_of_epoch: float) -> float:
    """The share of the full learning rate."""
    if plateau := schedule.plateau:
        cuts = sum(flat > 0 and flat % plateau.cut_after == 0 for flat in _flat_epochs(history))
        return _PLATEAU_CUT**cuts
    progress = (len(history) + share_of_epoch) / schedule.epochs
    return min(progress / _WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)


def _flat_epochs(history: Sequence[Epoch]) -> list[int]:
    """For each epoch, how many had passed since validation last improved."""
    best, flat, counts = -math.inf, 0, []
    for epoch in history:
        flat = 0 if epoch.validation > best else flat + 1
        best = max(best, epoch.validation)
        counts.append(flat)
    return counts


def _optimizer(parameters: Iterable[nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    weights = list(parameters)
    if schedule.optimizer:
        return schedule.optimizer(weights)
    if schedule.plain_adam:
        return torch.optim.Adam(
            weights,
            schedule.learning_rate,
            eps=schedule.epsilon,
            weight_decay=schedule.weight_decay,
            fused=True,
        )
    groups = [
        {"params": [w for w in weights if w.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=schedule.learning_rate, eps=schedule.epsilon, fused=True)


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
