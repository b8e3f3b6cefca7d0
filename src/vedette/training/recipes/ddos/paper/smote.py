"""Synthetic minority oversampling (Chawla and others, 2002)."""

import numpy as np
import torch

from vedette.ddos.arrays import Array

_NEIGHBOURS = 5


def smote(values: Array, attack: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The rows, then new ones of the rarer class until both are as many.

    Each lies on the line from a rare row to one of its five nearest rare neighbours.
    """
    label = bool(attack.mean() < 0.5)
    rare = values[attack == label]
    wanted, count = len(values) - 2 * len(rare), min(_NEIGHBOURS + 1, len(rare))
    points = torch.from_numpy(rare).double()
    nearest = torch.cat(
        [
            torch.cdist(part, points).topk(count, largest=False).indices
            for part in torch.split(points, 512)
        ]
    )
    first = random.integers(len(rare), size=wanted)
    second = nearest.numpy()[first, random.integers(min(1, count - 1), count, wanted)]
    made = rare[first] + random.random((wanted, 1), np.float32) * (rare[second] - rare[first])
    return np.concatenate([values, made]), np.concatenate([attack, np.full(wanted, label)])
