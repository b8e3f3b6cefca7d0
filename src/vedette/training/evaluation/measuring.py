"""From one set's outcomes to everything that `evaluate` reports of it."""

from dataclasses import dataclass

import numpy as np

from vedette.core.report import Level
from vedette.training.evaluation.bootstrap import Figure, Resampled, interval, resample
from vedette.training.evaluation.outcomes import Answers, Outcomes, Words
from vedette.training.evaluation.paired import cohens_h, mcnemar
from vedette.training.evaluation.ranking import FALSE_ALARM_RATES
from vedette.training.evaluation.reliability import Calibration, calibration
from vedette.training.metrics import Labels


@dataclass(frozen=True)
class Confusion:
    """Rows by class and by whether they were flagged."""

    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int


@dataclass(frozen=True)
class Slice:
    """How many of a slice's rows of one class got each level."""

    name: str
    positive: bool
    rows: int
    levels: dict[Level, int]


@dataclass(frozen=True)
class Ablation:
    """The figures with some inputs withheld."""

    figures: dict[str, Figure]
    miss_ratio: Figure | None
    """Its misses at 1% false alarms over the full model's; None if that misses nothing."""


@dataclass(frozen=True)
class McNemar:
    """The test, which takes rows as independent, and the size of the effect."""

    only_model_right: int
    only_other_right: int
    p_value: float
    cohens_h: float


@dataclass(frozen=True)
class Comparison:
    """The other bundle's figures, and the model's figures minus those, with paired intervals."""

    figures: dict[str, Figure]
    differences: dict[str, Figure]
    tests: dict[str, McNemar]


@dataclass(frozen=True)
class Evaluation:
    """One set's results. A figure that its rows cannot give is left out."""

    title: str
    synthetic: bool
    words: Words
    negatives: int
    positives: int
    groups: int
    figures: dict[str, Figure]
    confusion: Confusion
    calibration: Calibration | None
    slices: list[Slice]
    ablations: dict[str, Ablation]
    against: Comparison | None


def measure(
    outcomes: Outcomes, against: Answers | None = None, *, resamples: int = 1000
) -> Evaluation:
    """Measure one set. `against` is what another bundle said about the same rows."""
    truth, answers = outcomes.truth, outcomes.answers
    models = [answers, *outcomes.ablations.values(), *([against] if against else [])]
    full, *others = resample(models, truth, outcomes.groups, resamples)
    return Evaluation(
        outcomes.title,
        outcomes.synthetic,
        outcomes.words,
        negatives=int((~truth).sum()),
        positives=int(truth.sum()),
        groups=len(set(outcomes.groups)),
        figures=full.figures(),
        confusion=Confusion(*np.bincount(2 * truth + answers.flagged, minlength=4).tolist()),
        calibration=calibration(answers.scores, truth, probability=outcomes.probability),
        slices=_slices(outcomes),
        ablations={
            name: Ablation(part.figures(), _miss_ratio(part, full))
            for name, part in zip(outcomes.ablations, others, strict=False)
        },
        against=_compare(outcomes, against, full, others[-1]) if against else None,
    )


def _slices(outcomes: Outcomes) -> list[Slice]:
    at = {level: outcomes.answers.levels == level.value for level in Level}
    return [
        Slice(name, kind, int(rows.sum()), {level: int(at[level][rows].sum()) for level in Level})
        for name, members in outcomes.slices.items()
        for kind in (False, True)
        if (rows := members & (outcomes.truth == kind)).any()
    ]


def _miss_ratio(ablated: Resampled, full: Resampled) -> Figure | None:
    name = "recall_at_1_percent"
    if name not in full.draws:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        return interval((1 - ablated.draws[name]) / (1 - full.draws[name]))


def _compare(
    outcomes: Outcomes, against: Answers, model: Resampled, other: Resampled
) -> Comparison:
    truth = outcomes.truth
    rows = {"accuracy": np.ones_like(truth), "recall": truth, "false_alarms": ~truth}
    differences = {
        name: difference
        for name in (*rows, *FALSE_ALARM_RATES)
        if name in model.draws and (difference := interval(model.draws[name] - other.draws[name]))
    }
    ours, theirs = outcomes.answers.flagged == truth, against.flagged == truth

    def test(name: str, among: Labels) -> McNemar:
        won, lost = int((ours & ~theirs & among).sum()), int((~ours & theirs & among).sum())
        size = cohens_h(model.draws[name][0], other.draws[name][0])
        return McNemar(won, lost, mcnemar(won, lost), size)

    tests = {name: test(name, among) for name, among in rows.items() if name in differences}
    return Comparison(other.figures(), differences, tests)
