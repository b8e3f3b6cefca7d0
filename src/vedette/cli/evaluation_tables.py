"""An evaluation as tables of text, which the terminal and the HTML report both show."""

from collections.abc import Iterator
from dataclasses import dataclass

from vedette.core.report import Level
from vedette.core.text import counted
from vedette.training.evaluation.bootstrap import Figure
from vedette.training.evaluation.measuring import Comparison, Evaluation
from vedette.training.evaluation.ranking import FALSE_ALARM_RATES
from vedette.training.evaluation.reliability import Calibration

NAMES = {
    "recall": "Recall",
    "false_alarms": "False alarms",
    "specificity": "Specificity",
    "precision": "Precision",
    "accuracy": "Accuracy",
    "f1": "F1",
    "mcc": "MCC",
    "auc": "AUC",
    "average_precision": "Average precision",
    "recall_at_1_percent": "Recall at 1% false alarms",
    "recall_at_0.1_percent": "Recall at 0.1% false alarms",
}
_NOT_SHARES = ("f1", "mcc", "auc", "average_precision")
_ABLATED = {
    "recall": "Recall",
    "false_alarms": "False alarms",
    "auc": "AUC",
    "recall_at_1_percent": "Recall at 1%",
}
_NONE = "-"


@dataclass(frozen=True)
class Table:
    """The first column holds names, and the others numbers."""

    head: list[str]
    rows: list[list[str]]
    note: str = ""


def origin(result: Evaluation) -> str:
    """The word that stands beside every figure."""
    return "synthetic" if result.synthetic else "real"


def summary(result: Evaluation) -> str:
    """What the set holds."""
    counts = ((result.negatives, result.words.negative), (result.positives, result.words.positive))
    classes = " and ".join(f"{count:,} {word}" for count, word in counts if count)
    return f"{classes}, in {counted(result.groups, 'group')}"


def tables(result: Evaluation, max_slices: int | None = None) -> Iterator[Table]:
    """All that can be said of one set."""
    yield _figures(result)
    yield _levels(result)
    if result.negatives and result.positives:
        yield _confusion(result)
    if result.ablations:
        yield from _ablations(result)
    if result.against:
        yield from _comparison(result, result.against)
    if result.calibration:
        yield _calibration(result, result.calibration)
    for positive in (False, True):
        if (table := _slices(result, max_slices, positive=positive)).rows:
            yield table


def value(name: str, figures: dict[str, Figure]) -> str:
    """One figure, as it is always written."""
    return format(figures[name].value, _form(name)) if name in figures else _NONE


def _form(name: str) -> str:
    return ".4f" if name in _NOT_SHARES else ".2%"


def _range(figure: Figure, form: str) -> str:
    if figure.low is None:
        return _NONE
    return f"{figure.low:{form}} " + (
        "or more" if figure.high is None else f"to {figure.high:{form}}"
    )


def _head(result: Evaluation, first: str, *others: str) -> list[str]:
    return [f"{first} ({origin(result)})", *others]


def _figures(result: Evaluation) -> Table:
    figures, words = result.figures, result.words
    rows = [
        [title, value(name, figures), _range(figures[name], _form(name))]
        for name, title in NAMES.items()
        if name in figures
    ]
    note = f"Flagged means {words.level(Level.REVIEW)} or {words.level(Level.ALERT)}."
    unmet = [rate for rate in FALSE_ALARM_RATES.values() if rate * result.negatives < 1]
    if unmet and "auc" in figures:
        note += (
            f" The {words.negative} rows are too few to show {max(unmet) * 100:g}% false alarms, "
            "so their highest score is that threshold."
        )
    return Table(_head(result, "Figure", "Value", "95% interval"), rows, note)


def _levels(result: Evaluation) -> Table:
    classes = {"negative": result.words.negative, "positive": result.words.positive}
    classes = {kind: word for kind, word in classes.items() if f"{kind}_clear" in result.figures}
    rows = []
    for level in Level:
        shares = [result.figures[f"{kind}_{level}"] for kind in classes]
        cells = (cell for share in shares for cell in (f"{share.value:.2%}", _range(share, ".2%")))
        rows.append([result.words.level(level), *cells])
    heads = (head for word in classes.values() for head in (word, "95% interval"))
    return Table(_head(result, "Level", *heads), rows)


def _confusion(result: Evaluation) -> Table:
    counts = result.confusion
    rows = [
        [result.words.negative, f"{counts.true_negatives:,}", f"{counts.false_positives:,}"],
        [result.words.positive, f"{counts.false_negatives:,}", f"{counts.true_positives:,}"],
    ]
    return Table(_head(result, "Rows", "Not flagged", "Flagged"), rows)


def _ablations(result: Evaluation) -> Iterator[Table]:
    names = [name for name in _ABLATED if name in result.figures]
    models = {"all": result.figures} | {k: part.figures for k, part in result.ablations.items()}
    yield Table(
        _head(result, "Inputs", *(_ABLATED[name] for name in names)),
        [[title, *(value(name, figures) for name in names)] for title, figures in models.items()],
    )
    ratios = [
        [title, f"{part.miss_ratio.value:.2f}", _range(part.miss_ratio, ".2f")]
        for title, part in result.ablations.items()
        if part.miss_ratio
    ]
    if ratios:
        note = "Misses at 1% false alarms, as a multiple of those with all inputs."
        yield Table(_head(result, "Inputs", "Miss ratio", "Paired interval"), ratios, note)


def _comparison(result: Evaluation, against: Comparison) -> Iterator[Table]:
    rows = [
        [
            NAMES[name].removesuffix(" false alarms"),
            value(name, result.figures),
            value(name, against.figures),
            f"{difference.value:+.2%}",
            _range(difference, "+.2%"),
        ]
        for name, difference in against.differences.items()
    ]
    yield Table(_head(result, "Compared", "Model", "Other", "Difference", "Paired interval"), rows)
    rows = [
        [
            NAMES[name],
            f"{test.only_model_right:,}",
            f"{test.only_other_right:,}",
            f"{test.p_value:.4f}" if test.p_value >= 0.0001 else "<0.0001",
            f"{test.cohens_h:+.3f}",
        ]
        for name, test in against.tests.items()
    ]
    yield Table(
        _head(result, "McNemar", "Model wins", "Other wins", "p", "Cohen's h"),
        rows,
        "A win is a row that only that bundle got right. The test takes rows as independent; "
        "where they are related, trust the paired interval.",
    )


def _calibration(result: Evaluation, calibration: Calibration) -> Table:
    rows = [
        [
            f"{part.low:.1f} to {part.high:.1f}",
            f"{part.rows:,}",
            f"{part.mean_score:.3f}",
            f"{part.positive_share:.1%}",
        ]
        for part in calibration.bins
    ]
    note = f"ECE {calibration.ece:.4f}, Brier score {calibration.brier:.4f}."
    if not calibration.meant_as_probability:
        note += " This score is not meant as a probability, so a gap here is no fault."
    return Table(_head(result, "Score", "Rows", "Mean score", result.words.positive), rows, note)


def _slices(result: Evaluation, limit: int | None, *, positive: bool) -> Table:
    words = result.words
    parts = [part for part in result.slices if part.positive == positive]
    rows = []
    for part in parts[:limit]:
        unsure, alerts = part.levels[Level.INCONCLUSIVE], part.levels[Level.ALERT]
        counts = (unsure, part.levels[Level.REVIEW] + alerts, alerts)
        rows.append([part.name, f"{part.rows:,}", *(f"{n / part.rows:.1%}" for n in counts)])
    heads = ("Rows", words.level(Level.INCONCLUSIVE), "Flagged", words.level(Level.ALERT))
    more = len(parts) - len(rows)
    return Table(
        _head(result, f"Slice, {words.positive if positive else words.negative}", *heads),
        rows,
        f"And {more:,} more, in --json and --html." if more else "",
    )
