"""The window model's examples, made by the same code that a scan runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vedette.ddos.addresses import Scope
from vedette.ddos.arrays import Array, Columns, find, mix
from vedette.ddos.detection.judge import STEPS
from vedette.ddos.detection.watch import Step, steps
from vedette.ddos.detection.windows import FEATURES, series_of
from vedette.ddos.traffic import SECOND
from vedette.training.recipes.ddos.scenes import Scene

_MOST_OF_A_SCENE = 16
_HONEST_BELOW, _ATTACK_FROM = 0.02, 0.6
"""Shares of attack packets in a window. Between them it teaches nothing."""


@dataclass(frozen=True)
class WindowExamples(Columns):
    """`sequences` is [windows, STEPS, FEATURES]."""

    sequences: Array
    attack: Array
    scene: Array


def window_examples(scenes: Iterable[Scene]) -> WindowExamples:
    """Some of each scene's windows that pass the floors."""
    none = np.zeros((0, STEPS, len(FEATURES)), np.float32)
    found, random = (
        [WindowExamples(none, np.zeros(0, bool), np.zeros(0, str))],
        np.random.default_rng(0),
    )
    for scene in scenes:
        parts = [
            part
            for step in steps(scene.batches, scene.sampling_rate)
            for part in _labelled(step, scene.name)
        ]
        if parts:
            whole = WindowExamples.join(parts)
            found.append(whole[random.permutation(len(whole))[:_MOST_OF_A_SCENE]])
    return WindowExamples.join(found)


def _labelled(step: Step, name: str) -> Iterator[WindowExamples]:
    rows = step.suspects.traffic
    for scope in Scope:
        windows = step.candidates[scope].windows
        if not windows:
            continue
        owner = find(mix(series_of(step.suspects, scope), rows.time // SECOND), windows.keys()) + 1
        attacking, least = (
            np.bincount(owner, rows.packets * weight, len(windows) + 1)[1:]
            for weight in (rows.row > 0, rows.row)
        )
        share = attacking / windows.feature("packets")
        attack = (share >= _ATTACK_FROM) & (attacking >= least / np.maximum(attacking, 1))
        # What else an HTTP flood's connections send is like any visitor's.
        attack &= (windows.feature("request") > 0) | (not name.startswith("http_flood"))
        examples = WindowExamples(
            step.candidates[scope].sequences(), attack, np.full(len(windows), name)
        )
        yield examples[attack | (share < _HONEST_BELOW)]
