"""A search's convergence, and which settings mattered."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import cast

import optuna
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from optuna.trial import FrozenTrial, TrialState

from vedette.training.tuning.plan import CONVERGENCE_FILE, IMPORTANCE_FILE

_BLUE, _ORANGE, _GREY, _RED = "#0072b2", "#e69f00", "#777777", "#c00000"


def draw(
    study: optuna.Study,
    trials: Sequence[FrozenTrial],
    default_score: float | None,
    measure: str,
    out: Path,
) -> list[Path]:
    """Write the plots. Importance needs trials whose scores differ."""
    figures = {CONVERGENCE_FILE: _convergence(trials, default_score, measure)}
    scores = [trial.value for trial in trials if trial.state == TrialState.COMPLETE]
    if len(set(scores)) > 1:
        figures[IMPORTANCE_FILE] = _importance(study, len(scores))
    else:
        (out / IMPORTANCE_FILE).unlink(missing_ok=True)
    for name, figure in figures.items():
        figure.savefig(out / name, dpi=130)
    return [out / name for name in figures]


def _axes(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _convergence(
    trials: Sequence[FrozenTrial], default_score: float | None, measure: str
) -> Figure:
    figure, axes = _axes(4.8)
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    numbers = [trial.number for trial in complete]
    scores = [cast(float, trial.value) for trial in complete]
    best = list(accumulate(scores, max))
    axes.scatter(numbers, scores, s=18, color=_BLUE, label="Trial", zorder=3)
    ends = [*numbers, trials[-1].number]
    axes.step(ends, [*best, best[-1]], where="post", color=_ORANGE, label="Best so far")
    if default_score is not None:
        axes.axhline(default_score, color=_GREY, linestyle=":", label="Default settings")
    axes.margins(y=0.1)
    for state, label, marker, colour in (
        (TrialState.PRUNED, "Pruned", "|", _GREY),
        (TrialState.FAIL, "Failed", "x", _RED),
    ):
        # These have no score, so they sit on the axis.
        if at := [trial.number for trial in trials if trial.state == state]:
            floor = axes.get_xaxis_transform()
            axes.plot(at, [0.025] * len(at), marker, color=colour, label=label, transform=floor)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title="Convergence", xlabel="Trial", ylabel=measure[:1].upper() + measure[1:])
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def _importance(study: optuna.Study, complete: int) -> Figure:
    shares = optuna.importance.get_param_importances(study)
    figure, axes = _axes(1.4 + 0.32 * len(shares))
    bars = axes.barh(list(shares), list(shares.values()), color=_BLUE)
    axes.bar_label(bars, [f"{share:.0%}" for share in shares.values()], padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(
        title="Which settings set the best trials apart",
        xlabel=f"Share of importance (PED-ANOVA, {complete} complete trials)",
    )
    return figure
