"""Runs `train` and `evaluate`."""

from dataclasses import asdict
from json import dumps
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from vedette.cli.extras import needs_extra
from vedette.cli.lines import read_lines
from vedette.cli.text import printable
from vedette.qr.checker import MAX_PAYLOAD_CHARACTERS, Checker
from vedette.training.recipes.qr import evaluation
from vedette.training.recipes.qr.link.settings import Settings, read_settings
from vedette.training.recipes.qr.table import read_links, require_both_labels


def train(
    data: Path,
    out: Path,
    settings: Path | None,
    lists: Path | None,
    honest_hosts: Path | None,
    notes: Path | None,
) -> None:
    """Train a bundle, with progress on standard error."""
    chosen = read_settings(settings) if settings else Settings()
    with needs_extra("train"):
        links = read_links(data)
        from vedette.training.recipes.qr import recipe

    recipe.train(
        links,
        out,
        settings=chosen,
        lists=recipe.read_lists(lists),
        honest_hosts=list(
            read_lines(str(honest_hosts), MAX_PAYLOAD_CHARACTERS) if honest_hosts else ()
        ),
        notes=notes.read_text(encoding="utf-8", errors="replace") if notes else "",
        tell=lambda message: typer.echo(message, err=True),
    )
    typer.echo(f"The bundle is in {printable(str(out))}. Use it with --model.")


def evaluate(data: Path, split: str, model: Path | None, *, json: bool) -> None:
    """Print a bundle's figures on one split, or on all rows of a table without splits."""
    checker = Checker(model)
    with needs_extra("train"):
        links = read_links(data)
    what = str(data)
    if any(link.split for link in links):
        links, what = [link for link in links if link.split == split], f"The split {split!r}"
    require_both_labels(links, 1, what)
    result = evaluation.evaluate(links, checker, Settings().popular_by_construction)
    if json:
        typer.echo(dumps(asdict(result)))
        return
    console = Console(highlight=False)
    console.print(f"{result.honest:,} honest and {result.phishing:,} phishing links")
    console.print(_figures(result))
    console.print(_slices(result, phishing=False))
    console.print(_slices(result, phishing=True))


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in others), box=box.SIMPLE_HEAD)


def _figures(result: evaluation.Evaluation) -> Table:
    table = _table("Figure", "Value", "95% interval")
    for name, figure in result.figures.items():
        form = ".4f" if name == "AUC" else ".2%"
        table.add_row(
            name, f"{figure.value:{form}}", f"{figure.low:{form}} to {figure.high:{form}}"
        )
    return table


def _slices(result: evaluation.Evaluation, *, phishing: bool) -> Table:
    title = "Phishing links" if phishing else "Honest links"
    table = _table(title, "Rows", "UNVERIFIED", "WARNING or worse", "BLOCK")
    for part in result.slices:
        if part.phishing == phishing:
            counts = (part.unverified, part.warning_or_worse, part.block)
            shares = (f"{count / part.rows:.1%}" for count in counts)
            table.add_row(Text(printable(part.name)), f"{part.rows:,}", *shares)
    return table
