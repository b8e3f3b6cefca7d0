"""The fits behind `benchmarks.video.tma`: each model, on each split, with each seed."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from vedette.training.recipes.video import fitting
from vedette.training.recipes.video.examples import Examples, split
from vedette.training.recipes.video.settings import PaperSettings, Settings

SETS = ("ped2", "ped1", "umn")
PROTOCOLS = ("within", "across")
FOLDS = 4
PAPER, DEFAULT = "TMA-Net, paper", "TMA-Net, default"
STUDENTS = {PAPER: "Student, paper", DEFAULT: "Student, default"}
UNTAUGHT = "Student, default, no teacher"
ABLATIONS = {
    "Picture only": {"modalities": ("picture",)},
    "Flow only": {"modalities": ("flow",)},
    "Energy only": {"modalities": ("energy",)},
    "No picture": {"modalities": ("flow", "energy")},
    "No flow": {"modalities": ("picture", "energy")},
    "No energy": {"modalities": ("picture", "flow")},
    "No self-attention": {"blocks": ("cross", "global")},
    "No cross-attention": {"blocks": ("self", "global")},
    "No global block": {"blocks": ("self", "cross")},
    "No attention": {"blocks": ()},
}
PRESETS = {PAPER: PaperSettings(), DEFAULT: Settings()}
MODELS = {**PRESETS, UNTAUGHT: Settings()} | {
    f"{preset}: {name}": replace(settings, **changes)
    for preset, settings in PRESETS.items()
    for name, changes in ABLATIONS.items()
}
PUBLISHED = [DEFAULT] + [
    f"{DEFAULT}: {name}"
    for name, changes in ABLATIONS.items()
    if len(changes.get("modalities", ())) < 2
]
"""The models on the docs page."""
EXAMPLES_FILE = "examples.npz"
_NOTHING_MOVES = -100.0


@cache
def load_examples(folder: Path) -> Examples:
    return Examples(**np.load(folder / EXAMPLES_FILE))


def splits(examples: Examples) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A protocol, the frames to learn from and the frames to test on. No clip is in both."""
    for name in SETS:
        inside = np.char.startswith(examples.clip, name)
        yield "across", ~inside, inside
        # Dealing the clips out in this order spreads the scarce normal frames over the folds.
        clips = np.unique(examples.clip[inside]).tolist()
        clips.sort(key=lambda clip: examples.abnormal[examples.clip == clip].mean())
        for fold in range(FOLDS):
            tested = np.isin(examples.clip, clips[fold::FOLDS])
            yield "within", inside & ~tested, tested


def read_results(folder: Path) -> list[dict]:
    files = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def fit_all(folder: Path, models: Sequence[str], seeds: int, workers: int, log: Path) -> None:
    """Append each fit that `folder` lacks to `log`."""
    done = {(row["model"], row["seed"], row["split"]) for row in read_results(folder)}
    count = len(list(splits(load_examples(folder))))
    jobs = [(model, seed, n) for seed in range(seeds) for model in models for n in range(count)]
    # A process that has used CUDA, as for the ViT, cannot fork.
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(workers, context) as pool:
        for rows in pool.map(partial(_fit, folder), [job for job in jobs if job not in done]):
            with log.open("a") as file:
                file.write("".join(json.dumps(row) + "\n" for row in rows))


def _fit(folder: Path, job: tuple[str, int, int]) -> list[dict]:
    torch.set_num_threads(1)
    model, seed, number = job
    examples, settings = load_examples(folder), replace(MODELS[model], seed=seed)
    protocol, learned, tested = list(splits(examples))[number]
    if settings.student_samples == 1:
        learned = learned & examples.encoded
    parts = split(examples[learned], settings.validation_share, seed)
    rows = np.flatnonzero(tested & examples.encoded)
    test = examples[rows]

    def result(name, answer, network, history) -> dict:
        logits = np.full(len(test), _NOTHING_MOVES)
        logits[test.occupied] = answer(network, test[test.occupied])
        return {
            "model": name,
            "seed": seed,
            "split": number,
            "protocol": protocol,
            "epochs": len(history),
            "validation": max(epoch.validation for epoch in history),
            "rows": rows.tolist(),
            "logits": logits.round(4).tolist(),
        }

    teacher, results = None, []
    if model != UNTAUGHT:
        teacher, history = fitting.fit_teacher(*parts, settings, None, lambda _: None)
        results.append(result(model, fitting.teacher_logits, teacher, history))
    if model in (*STUDENTS, UNTAUGHT):
        fitted = fitting.fit_student(teacher, *parts, settings, None, lambda _: None)
        results.append(result(STUDENTS.get(model, model), fitting.student_logits, *fitted))
    return results
