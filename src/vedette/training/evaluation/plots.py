"""Plots as SVG, to be placed in a page. Their text takes the page's colour."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from vedette.training.evaluation.measuring import Evaluation
from vedette.training.evaluation.outcomes import Answers
from vedette.training.evaluation.ranking import operating_points
from vedette.training.evaluation.reliability import Calibration
from vedette.training.metrics import Labels

COLOURS = ("#3b74dd", "#d9820b", "#2a9d57", "#a35fd1", "#d64550", "#1ba3ad", "#8a93a3")
"""Curves take these in turn; the page shows the key."""

Curves = Mapping[str, Sequence[Mapping[str, float]]]

_INK = "#010203"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "vedette",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "grid.alpha": 0.12,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), _INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), _INK),
}


def set_plots(result: Evaluation, truth: Labels, models: Sequence[Answers]) -> dict[str, str]:
    """By title; the first model is the one measured. A single class has none."""
    if not result.negatives or not result.positives:
        return {}
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]  # its keys are typed as literals
        plots = {
            "ROC": _roc(truth, models, logarithmic=False),
            "ROC at low false-alarm rates": _roc(truth, models, logarithmic=True),
            "Precision and recall": _precision_recall(truth, models),
            "Confusion": _confusion(result),
        }
        if result.calibration:
            plots["Calibration"] = _reliability(result.calibration, result.words.positive)
        return {title: _svg(axes) for title, axes in plots.items()}


def training_plots(curves: Curves) -> dict[str, str]:
    """By title. Each network has its own, because their losses and measures differ."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]  # its keys are typed as literals
        return {name: _svg(_training(epochs)) for name, epochs in curves.items() if epochs}


def _axes(across: str, up: str, *, shares: str = "") -> Axes:
    axes = Figure(figsize=(3.3, 2.8)).add_axes((0.19, 0.16, 0.74, 0.8))
    axes.set(xlabel=across, ylabel=up)
    axes.grid()
    for axis in shares:
        getattr(axes, f"{axis}axis").set_major_formatter(FuncFormatter(_percent))
    return axes


def _percent(share: float, _: object) -> str:
    return f"{share * 100:g}%"


def _points(truth: Labels, models: Sequence[Answers]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return (operating_points(answers.scores, truth) for answers in models)


def _roc(truth: Labels, models: Sequence[Answers], *, logarithmic: bool) -> Axes:
    axes = _axes("False alarms", "Recall", shares="xy")
    negatives, positives = (~truth).sum(), truth.sum()
    for place, (alarms, hits) in enumerate(_points(truth, models)):
        across, up = np.r_[0, alarms / negatives], np.r_[0, hits / positives]
        axes.plot(across, up, zorder=2 if place else 3)
    flagged = models[0].flagged
    axes.plot(flagged[~truth].mean(), flagged[truth].mean(), "o", color=COLOURS[0], zorder=4)
    if logarithmic:
        axes.set(xscale="log", xlim=(min(1 / negatives, 0.01), 1))
        axes.xaxis.set_major_formatter(FuncFormatter(_percent))
        axes.minorticks_off()
    return axes


def _precision_recall(truth: Labels, models: Sequence[Answers]) -> Axes:
    axes = _axes("Recall", "Precision", shares="xy")
    for place, (alarms, hits) in enumerate(_points(truth, models)):
        precision = hits / (hits + alarms)
        across, up = np.r_[0, hits / truth.sum()], np.r_[precision[0], precision]
        axes.step(across, up, where="pre", zorder=2 if place else 3)
    if (flagged := models[0].flagged).any():
        axes.plot(flagged[truth].mean(), truth[flagged].mean(), "o", color=COLOURS[0], zorder=4)
    axes.set(ylim=(-0.05, 1.05))
    return axes


def _confusion(result: Evaluation) -> Axes:
    axes = _axes("", "")
    counts = np.reshape(list(vars(result.confusion).values()), (2, 2))
    for (row, column), count in np.ndenumerate(counts):
        share = count / counts[row].sum()
        axes.bar(column, 0.97, 0.97, row - 0.485, color=COLOURS[0], alpha=0.07 + 0.5 * share)
        axes.text(column, row, f"{count:,}\n{share:.2%}", ha="center", va="center", size=11)
    axes.set_xticks([0, 1], ["not flagged", "flagged"])
    axes.set_yticks(
        [0, 1], [result.words.negative, result.words.positive], rotation=90, va="center"
    )
    axes.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), frame_on=False)
    axes.tick_params(length=0)
    axes.grid(visible=False)
    return axes


def _reliability(calibration: Calibration, positive: str) -> Axes:
    axes = _axes("Mean score", f"Share {positive}", shares="y")
    bins = calibration.bins
    axes.plot([0, 1], [0, 1], ":", color=_INK, linewidth=0.8)
    axes.plot([part.mean_score for part in bins], [part.positive_share for part in bins], "o-")
    return axes


def _training(epochs: Sequence[Mapping[str, float]]) -> Axes:
    axes = _axes("Epoch", "")
    axes.set_position((0.19, 0.16, 0.62, 0.8))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    numbers = [epoch["number"] for epoch in epochs]
    for side, key, colour in zip(
        (axes, axes.twinx()), ("loss", "validation"), COLOURS, strict=False
    ):
        side.plot(numbers, [epoch.get(key, np.nan) for epoch in epochs], ".-", color=colour)
        side.set_ylabel(key.capitalize(), color=colour)
    return axes


def _svg(axes: Axes) -> str:
    text = io.StringIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", transparent=True, metadata=unsigned)
    svg = text.getvalue()
    return re.sub(r"\n\s*", " ", svg[svg.index("<svg") :]).replace(_INK, "currentColor")
