"""The HTML report of an evaluation: one file that loads nothing and runs nothing."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from pathlib import Path

from vedette.cli import evaluation_tables as wording
from vedette.cli.report_file import CLOSING, opening
from vedette.core.bundle import MANIFEST, open_bundle, shipped_folder
from vedette.core.text import printable
from vedette.training.evaluation import plots
from vedette.training.evaluation.measuring import Evaluation
from vedette.training.evaluation.outcomes import Answers, Outcomes

_STYLES = ("qr/page.css", "evaluation_page.css")
_TILES = ("recall", "false_alarms", "recall_at_1_percent", "recall_at_0.1_percent", "auc")


def render(
    detector: str,
    model: Path | None,
    method: str,
    sets: Sequence[tuple[Outcomes, Answers | None]],
    results: Sequence[Evaluation],
) -> str:
    """The page for these sets, each with the other bundle's answers, if any."""
    body = "".join(_set(result, *pair) for result, pair in zip(results, sets, strict=True))
    if training := plots.training_plots(_curves(detector, model)):
        body += f"<h2>Training</h2>{_plots(training)}"
    head = opening(f"Evaluation of {detector}", *_STYLES)
    return f"{head}<h1>Evaluation of vedette {detector}</h1><p>{_text(method)}</p>{body}{CLOSING}"


def _curves(detector: str, model: Path | None) -> plots.Curves:
    if not ((model or shipped_folder(detector)) / MANIFEST).is_file():
        return {}
    provenance = open_bundle(detector, model).manifest.get("provenance", {})
    return dict(provenance.get("curves", {}))


def _text(text: str) -> str:
    return escape(printable(text))


def _set(result: Evaluation, outcomes: Outcomes, other: Answers | None) -> str:
    origin = wording.origin(result)
    tiles = "".join(
        f'<div class="tile"><b>{wording.value(name, result.figures)}</b>{wording.NAMES[name]}</div>'
        for name in _TILES
        if name in result.figures
    )
    models = [("model", outcomes.answers), *outcomes.ablations.items()]
    models += [("other bundle", other)] if other else []
    drawn = plots.set_plots(result, outcomes.truth, [answers for _, answers in models])
    key = "".join(
        f'<span><i style="background: {colour}"></i>{_text(name)}</span>'
        for (name, _), colour in zip(models, cycle(plots.COLOURS))
    )
    key = f'<p class="key">{key}A dot on a curve is the model\'s own verdict.</p>' if drawn else ""
    return (
        f'<h2>{_text(result.title)} <span class="badge {origin}">{origin}</span></h2>'
        f"<p>{_text(wording.summary(result))}</p><nav>{tiles}</nav>{key}{_plots(drawn, origin)}"
        f'<div class="tables">{"".join(map(_table, wording.tables(result)))}</div>\n'
    )


def _plots(drawn: Mapping[str, str], remark: str = "") -> str:
    figures = "".join(
        f"<figure><figcaption>{_text(title)} <small>{remark}</small></figcaption>{svg}</figure>"
        for title, svg in drawn.items()
    )
    return f'<div class="plots">{figures}</div>'


def _table(table: wording.Table) -> str:
    rows = "".join(
        "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in [("th", table.head), *(("td", row) for row in table.rows)]
    )
    note = f"<p>{_text(table.note)}</p>" if table.note else ""
    return f'<div class="table"><table>{rows}</table>{note}</div>'
