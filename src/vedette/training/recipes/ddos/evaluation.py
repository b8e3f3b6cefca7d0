"""What `vedette ddos evaluate` measures: each table's rows, and the captures as wholes."""

import ipaddress
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vedette.core.report import Level
from vedette.ddos.detection.judge import ALARM
from vedette.ddos.flows.features import feature_matrix
from vedette.ddos.model import Models
from vedette.ddos.results import Incident, ScanReport
from vedette.ddos.scanner import Scanner
from vedette.training.evaluation.outcomes import Answers, Outcomes, Words
from vedette.training.progress import Tell
from vedette.training.recipes.ddos.material import Capture, FlowTable, read_material

_WORDS = Words("benign", "attack")


def outcomes(data: Path, split: str, model: Path | None, tell: Tell) -> list[Outcomes]:
    """One set for each table that has rows in the split, and one for the captures."""
    material, models = read_material([data], tell), Models(model)
    tables = (t[t.splits == split] if (t.splits != "").any() else t for t in material.tables)
    found = [_of_table(table, models) for table in tables if len(table)]
    has_splits = any(capture.split for capture in material.captures)
    if captures := [c for c in material.captures if c.split == split or not has_splits]:
        found.append(_of_captures(captures, Scanner(model)))
    return found


def _of_table(table: FlowTable, models: Models) -> Outcomes:
    scores = models.flow_scores(table.columns)
    answers = Answers(scores, np.where(scores >= ALARM, Level.ALERT.value, Level.CLEAR.value))
    # A flood repeats one row thousands of times, so rows with the same features form a group.
    features = np.nan_to_num(feature_matrix(table.columns), nan=-1)
    _, groups = np.unique(features.view(f"V{features.shape[1] * 4}").ravel(), return_inverse=True)
    slices = {label: table.labels == label for label in np.unique(table.labels).tolist()}
    return Outcomes(
        table.name, False, table.attack, answers, groups.astype(str).tolist(), slices, words=_WORDS
    )


def names_victim(incident: Incident, victim: str) -> bool:
    """Whether its victim is this address, or a prefix that holds it."""
    return bool(
        incident.victim and ipaddress.ip_address(victim) in ipaddress.ip_network(incident.victim)
    )


def _is_right(capture: Capture, report: ScanReport) -> bool:
    named = (i for i in report.details.incidents if names_victim(i, capture.victim))
    return any(capture.vector in ("", incident.vector) for incident in named)


def _of_captures(captures: Sequence[Capture], scanner: Scanner) -> Outcomes:
    reports = [scanner.scan(capture.content) for capture in captures]
    truth, slow = (
        np.array([getattr(c, name) for c in captures]) for name in ("attack", "low_rate")
    )
    right = np.array([c.attack and _is_right(c, r) for c, r in zip(captures, reports, strict=True)])
    slices = {
        "right victim and vector": right,
        "missed, or wrong victim or vector": truth & ~right,
        "low rate": slow,
    }
    return Outcomes(
        "captures",
        any("synthetic" in capture.note for capture in captures),
        truth,
        Answers.from_reports(reports),
        [capture.name for capture in captures],
        {name: rows for name, rows in slices.items() if rows.any()},
        words=_WORDS,
    )
