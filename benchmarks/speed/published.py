"""The published methods that are too slow for whole jobs, on a sample, with their models loaded."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.features import Feature
from benchmarks.speed.interfaces import python

_ESSAYS = 16


def beside_bert(feature: Feature, jobs: Sequence[Path], models: Path) -> str:
    with ExitStack() as stack:
        sides = [stack.enter_context(python(feature, side, models)) for side in ("essay", "bert")]
        _, *turns = ([run([job]) for run in sides] for job in jobs[: _ESSAYS + 1])
    ours, theirs = (sum(turn[side].cpu_seconds for turn in turns) / _ESSAYS for side in (0, 1))
    megabytes = turns[-1][1].peak_bytes / 1e6
    return (
        f"BERT-base takes {1000 * theirs:,.0f} CPU ms an essay and {megabytes:,.0f}"
        f" MB: {theirs / ours:.0f} times Vedette's time on the same {_ESSAYS} essays."
    )


def beside_tma(feature: Feature, jobs: Sequence[Path], models: Path) -> str:
    import av

    from benchmarks.video.tma_speed import tma_seconds_per_frame

    with python(feature, "video", models) as run, av.open(jobs[0]) as clip:
        run(jobs[:1])
        ours = run(jobs[:1]).cpu_seconds / clip.streams.video[0].frames
    theirs, boxes = tma_seconds_per_frame(jobs[0], frames=1)
    return (
        f"TMA-Net with ViT-B/16 takes {theirs:.1f} CPU seconds for one frame with {boxes:.0f} "
        f"boxes: {theirs / ours:,.0f} times Vedette's time for a frame of that clip."
    )


PUBLISHED = {"essay": beside_bert, "video": beside_tma}
