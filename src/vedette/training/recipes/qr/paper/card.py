"""The model card of a bundle of the paper preset, written from its manifest."""

from collections.abc import Mapping
from typing import Any

_ABOUT = """\
# Quishing Shield, as published

The student of Banda, Musara and Mutandavari, 2026 (doi:10.11591/csit.v7i3.p271-290), in INT8. It is
a yardstick for `vedette qr evaluate`: it has no rules, gives no reasons, and is not calibrated.
Its only reputation value is the domain's popularity; the other four are constant.

It starts from `{picture_encoder}` and `{text_encoder}`, whose terms apply to it.
"""


def figures_table(stages: Mapping[str, Mapping[str, float]]) -> str:
    """Markdown, with a row for each stage's `figures`."""
    head = "| | Accuracy | Recall | Specificity | AUC | Recall at 1% false alarms |"
    rows = (
        f"| {name} | {f['accuracy']:.1%} | {f['recall']:.1%} | {f['specificity']:.1%} "
        f"| {f['auc']:.3f} | {f['recall_at_1_percent']:.1%} |"
        for name, f in stages.items()
    )
    return "\n".join([head, "|---|--:|--:|--:|--:|--:|", *rows])


def write_card(provenance: Mapping[str, Any]) -> str:
    """The card's Markdown."""
    sources = (
        f"| {source or '(not named)'} | {counts['honest']:,} | {counts['phishing']:,} |"
        for source, counts in provenance["sources"].items()
    )
    lists = (f"| {s['list']} | {s['from']} | {s['terms']} |" for s in provenance["lists"])
    teacher, student = (len(provenance["curves"][name]) for name in ("teacher", "student"))
    return "\n".join(
        [
            _ABOUT.format_map(provenance["settings"]),
            "## Training data\n",
            "Rows of the train and validation splits. The bundle holds none of them. "
            f"Epochs: {teacher} for the teacher, {student} for the student.\n",
            "| Source | Honest | Phishing |\n|---|--:|--:|",
            *sources,
            "\n## On the validation split\n",
            figures_table(provenance["validation"]),
            "\n## Lists\n",
            "| List | Taken from | Terms |\n|---|---|---|",
            *lists,
            "",
        ]
    )
