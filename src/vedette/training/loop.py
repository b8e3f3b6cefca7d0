"""The one training loop: AdamW with warm-up and cosine decay, resumable after every epoch."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

Batch = Mapping[str, Tensor]

_WARM_UP_SHARE = 0.03
_MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to learn."""

    epochs: int
    learning_rate: float
    weight_decay: float
    seed: int
    epsilon: float = 1e-8
    """Adam's. A large one slows the weights of rare inputs, which then overfit less."""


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


def fit(
    network: nn.Module,
    task: Task,
    schedule: Schedule,
    checkpoint: Path,
    on_epoch: Callable[[Epoch], None],
) -> list[Epoch]:
    """Train `network` in place, on a GPU if there is one; it ends on the CPU, at its best epoch.

    If `checkpoint` exists, training goes on from it.
    """
    accelerator = Accelerator()
    network.to(accelerator.device)
    optimizer = _optimizer(network.parameters(), schedule)
    history: list[Epoch] = []
    best = _copy_weights(network)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = [Epoch(*row) for row in saved["history"]], saved["best"]

    for number in range(len(history), schedule.epochs):
        torch.manual_seed(schedule.seed * 1000 + number)
        loss = _train_epoch(network, task, optimizer, accelerator, schedule, number)
        network.eval()
        with torch.no_grad():
            epoch = Epoch(number + 1, loss, task.validate(network))
        if all(epoch.validation >= earlier.validation for earlier in history):
            best = _copy_weights(network)
        history.append(epoch)
        state = {
            "network": network.state_dict(),
            "optimizer": optimizer.state_dict(),
            "best": best,
            "history": [(e.number, e.loss, e.validation) for e in history],
        }
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        # Renaming is atomic, so a kill never leaves half a checkpoint.
        torch.save(state, partial := checkpoint.with_suffix(".partial"))
        partial.replace(checkpoint)
        on_epoch(epoch)

    network.load_state_dict(best)
    network.cpu().eval()
    return history


def _train_epoch(
    network: nn.Module,
    task: Task,
    optimizer: torch.optim.Optimizer,
    accelerator: Accelerator,
    schedule: Schedule,
    number: int,
) -> float:
    network.train()
    device = accelerator.device
    half = _has_fast_bfloat16(device)
    steps, batches = task.batches(number)
    total = 0.0
    for step, batch in enumerate(batches):
        progress = (number + (step + 0.5) / steps) / schedule.epochs
        rate = min(progress / _WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
        for group in optimizer.param_groups:
            group["lr"] = schedule.learning_rate * rate
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = task.loss(network, {name: value.to(device) for name, value in batch.items()})
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
        optimizer.step()
        optimizer.zero_grad()
        total += loss.item()
    return total / steps


def _optimizer(parameters: Iterable[nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    weights = list(parameters)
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
