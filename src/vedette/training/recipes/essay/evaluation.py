"""What `vedette essay evaluate` measures: whole essays, through the public check."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vedette.core.report import Level
from vedette.essay.scanner import Scanner
from vedette.training.evaluation.outcomes import Answers, Outcomes, Words
from vedette.training.progress import Tell
from vedette.training.recipes.essay.essays import Essay, read_essays

_WORDS = Words(
    "human",
    "machine",
    {Level.CLEAR: "no signs", Level.INCONCLUSIVE: "unclear", Level.REVIEW: "worth a conversation"},
)


def outcomes(data: Path, split: str, model: Path | None, tell: Tell) -> list[Outcomes]:
    """One set, sliced by source, kind of writer, generator and kind of paraphrase."""
    essays = [essay for essay in read_essays([data]) if essay.split == split]
    tell(f"Checking {len(essays):,} essays")
    return [outcomes_of(essays, f"{data.name}, {split}", Scanner(model))]


def outcomes_of(essays: Sequence[Essay], title: str, scanner: Scanner) -> Outcomes:
    """An essay on which the detector abstains scores 0."""
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        answers = Answers.from_reports(threads.map(scanner.check, [e.text for e in essays]))
    machine = np.array([essay.machine for essay in essays], np.bool_)
    columns = {
        "source": [essay.source for essay in essays],
        "learners in": [essay.source if essay.learner else "" for essay in essays],
        "generator": [essay.generator if essay.machine else "" for essay in essays],
        "variant": [essay.variant if essay.machine else "" for essay in essays],
    }
    slices = {
        f"{column} {name}": np.array(names) == name
        for column, names in columns.items()
        for name in sorted(set(names) - {""})
    }
    groups = [essay.group for essay in essays]
    return Outcomes(title, False, machine, answers, groups, slices, words=_WORDS, probability=True)
