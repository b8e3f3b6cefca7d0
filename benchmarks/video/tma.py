"""TMA-Net, its ablations and its student beside the default detector, with whole clips left out.

    python -m benchmarks.video.tma DATA [--out DIR] [--seeds N] [--workers N] [--only MODEL]

Each stage keeps its result in DIR, so a stopped run resumes. `--only` also offers the paper
preset and further ablations, which are best fitted on a GPU.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.video import tma_fits as fits
from vedette import video
from vedette.training.evaluation.bootstrap import interval
from vedette.training.metrics import area_under_curve
from vedette.training.recipes.video.evaluation import teachers
from vedette.training.recipes.video.examples import Examples
from vedette.training.recipes.video.material import read_material
from vedette.training.recipes.video.sampling import sample_clips
from vedette.training.recipes.video.settings import Settings
from vedette.video.detection.events import ALARM_SCORE

UNSUPERVISED = "Default detector, no labels"
FIGURES = ("Micro AUC", "Macro AUC", "Accuracy")
_RESAMPLES = 1000


def default_margins(data: Path, examples: Examples) -> np.ndarray:
    """The default detector's score above its threshold, learned without the clip's own source."""
    clips = read_material(data)
    margins = np.zeros(len(examples))
    cameras = {}
    for clip in (clip for clip in clips if clip.role == "test"):
        if (normal := teachers(clip, clips)) not in cameras:
            with TemporaryDirectory() as folder:
                video.learn([each.path for each in normal], folder)
                cameras[normal] = video.Scanner(folder)
        report = cameras[normal].scan(clip.path, video.Settings(frames=True))
        scores = np.array([score or 0.0 for score in report.details.frame_scores])
        own = examples.clip == clip.name
        margins[own] = scores[examples.frame[own]] - ALARM_SCORE
    return margins


def joined(folder: Path, examples: Examples) -> dict[tuple[str, str], np.ndarray]:
    """For each model and protocol, (seeds, encoded frames) of logits from the left-out clips."""
    runs = defaultdict(lambda: np.full(len(examples), np.nan))
    for row in fits.read_results(folder):
        runs[row["model"], row["protocol"], row["seed"]][row["rows"]] = row["logits"]
    whole = defaultdict(list)
    for (model, protocol, _), logits in sorted(runs.items()):
        if not np.isnan(logits[examples.encoded]).any():
            whole[model, protocol].append(logits[examples.encoded])
    return {key: np.array(seeds) for key, seeds in whole.items()}


def draws(logits: np.ndarray, frames: Examples, name: str) -> np.ndarray:
    """(1 + resamples, FIGURES) of one set, averaged over seeds. All models get the same draws."""
    truth = frames.abnormal
    names = np.unique(frames.clip[np.char.startswith(frames.clip, name)])
    clips = [np.flatnonzero(frames.clip == clip) for clip in names]

    def auc(rows: np.ndarray) -> float:
        if truth[rows].all() or not truth[rows].any():
            return np.nan
        return np.mean([area_under_curve(seed[rows], truth[rows]) for seed in logits])

    each = np.array([auc(rows) for rows in clips])
    right = ((logits >= 0) == truth).mean(axis=0)
    random = np.random.default_rng(fits.SETS.index(name))
    figures = []
    for pick in [
        np.arange(len(clips)),
        *random.integers(len(clips), size=(_RESAMPLES, len(clips))),
    ]:
        rows, mixed = np.concatenate([clips[n] for n in pick]), each[pick][~np.isnan(each[pick])]
        figures.append([auc(rows), mixed.mean() if len(mixed) else np.nan, right[rows].mean()])
    return 100 * np.array(figures)


def cell(values: np.ndarray, sign: str = "") -> str:
    figure = interval(values)
    return f"{figure.value:{sign}.1f} ({figure.low:.0f} to {figure.high:.0f})"


def tables(answers: Mapping[tuple[str, str], np.ndarray], frames: Examples) -> Iterator[str]:
    """Markdown: the models on each set, then the ablations as means of the sets."""
    drawn = {
        key: np.array([draws(logits, frames, name) for name in fits.SETS])
        for key, logits in answers.items()
    }
    models = [*fits.STUDENTS, *fits.STUDENTS.values(), fits.UNTAUGHT, UNSUPERVISED]
    for protocol in fits.PROTOCOLS:
        yield f"\n{protocol.title()}\n"
        yield f"| Set | Model | {' | '.join(FIGURES)} |\n|---|---|--:|--:|--:|"
        for number, name in enumerate(fits.SETS):
            for model in (model for model in models if (model, protocol) in drawn):
                cells = map(cell, drawn[model, protocol][number].T)
                yield f"| {name} | {model} | {' | '.join(cells)} |"
    for preset, protocol in (key for key in drawn if key[0] in fits.PRESETS):
        yield f"\n{protocol.title()}, mean of the sets\n"
        yield f"| Model | Seeds | {' | '.join(FIGURES)} | Change in micro AUC |\n|---|{'--:|' * 5}"
        full = drawn[preset, protocol].mean(axis=0)
        ablations = [f"{preset}: {name}" for name in fits.ABLATIONS]
        for model in (m for m in (*models, *ablations) if (m, protocol) in drawn):
            mean = drawn[model, protocol].mean(axis=0)
            cells = [*map(cell, mean.T), cell(mean[:, 0] - full[:, 0], "+")]
            yield f"| {model} | {len(answers[model, protocol])} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/video-tma"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--only", action="append", choices=fits.MODELS)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    if not (args.out / fits.EXAMPLES_FILE).exists():
        clips = [clip for clip in read_material(args.data) if clip.role == "test"]
        sampled = sample_clips(clips, Settings(), None, print)
        np.savez_compressed(args.out / fits.EXAMPLES_FILE, **vars(sampled))
    examples = fits.load_examples(args.out)
    models = args.only or fits.PUBLISHED
    fits.fit_all(args.out, models, args.seeds, args.workers, args.out / "fits.jsonl")
    if not (kept := args.out / "default.npy").exists():
        np.save(kept, default_margins(args.data, examples))
    unsupervised = {(UNSUPERVISED, "within"): np.load(kept)[None, examples.encoded]}
    frames = examples[examples.encoded]
    for name in fits.SETS:
        own = frames.abnormal[np.char.startswith(frames.clip, name)]
        print(f"{name}: {len(own)} frames, {own.sum()} abnormal")
    print("\n".join(tables(joined(args.out, examples) | unsupervised, frames)))


if __name__ == "__main__":
    main()
