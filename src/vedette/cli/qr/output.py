"""Writes reports in the chosen form."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto

import typer

from vedette.bulk.tally import Tally
from vedette.cli.batch.ending import reader_may_leave
from vedette.cli.qr.wording import HEADLINES, AnyReport, headline, input_reasons
from vedette.cli.text import cell
from vedette.qr.judging.secrets import mask_secrets
from vedette.qr.results import Code

_COLUMNS = (
    *("input", "sha256", "status", "input_label"),
    *("place", "label", "score", "kind", "host", "domain", "payload", "reasons"),
)


class Form(Enum):
    """How reports are written to standard output."""

    TERMINAL = auto()
    JSON = auto()
    CSV = auto()
    ECS = auto()
    STIX = auto()


def choose_form(**options: bool) -> Form:
    """The form that the options, such as `json=True`, ask for."""
    chosen = [name for name, given in options.items() if given]
    if len(chosen) > 1:
        raise typer.BadParameter(f"Choose either --{chosen[0]} or --{chosen[1]}.")
    return Form[chosen[0].upper()] if chosen else Form.TERMINAL


def write_typed(reports: Iterable[AnyReport], form: Form) -> Tally:
    """Write the report on each payload as it comes."""
    tally = Tally(HEADLINES)
    with reader_may_leave(), document(form, typed=True) as write_one:
        for report in reports:
            write_one(report)
            tally.add(headline(report), report.status, report.level)
    return tally


def document(form: Form, *, typed: bool) -> AbstractContextManager[Callable[[AnyReport], object]]:
    """What writes reports to standard output. The inputs are payloads if `typed`, else files."""
    if form is Form.STIX:
        from vedette.cli.qr.stix import bundle

        return bundle(sys.stdout, typed=typed)
    return nullcontext(_writer(form, typed=typed))


def _writer(form: Form, *, typed: bool) -> Callable[[AnyReport], object]:
    if form is Form.ECS:
        from vedette.cli.qr.ecs import lines

        return lambda report: sys.stdout.writelines(lines(report, typed=typed))
    if form is Form.JSON:
        return lambda report: sys.stdout.write(report.to_json() + "\n")
    if form is Form.CSV:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        table = csv.DictWriter(sys.stdout, _COLUMNS)
        table.writeheader()
        return lambda report: table.writerows(_rows(report, typed=typed))
    from vedette.cli.qr.terminal import Terminal

    return Terminal(typed=typed).show


def _rows(report: AnyReport, *, typed: bool) -> Iterator[dict[str, str]]:
    """One row for each code, or one for an input without any."""
    common = {
        "input": mask_secrets(report.input) if typed else report.input,
        "sha256": report.details.sha256 or "",
        "status": report.status,
        "input_label": report.label,
    }
    own = " ".join(reason.message for reason in input_reasons(report))
    rows = [] if report.details.codes else [{"reasons": own}]
    for code in report.details.codes:
        row = {"place": code.place or "", "payload": mask_secrets(code.payload), "reasons": own}
        if isinstance(code, Code):
            reasons = " ".join([code.summary, *(reason.message for reason in code.reasons), own])
            row |= {"label": code.label, "score": str(code.score), "kind": code.kind}
            row |= {
                "host": code.host or "",
                "domain": code.domain or "",
                "reasons": reasons.strip(),
            }
        rows.append(row)
    return ({name: cell(value) for name, value in (common | row).items()} for row in rows)
