"""The model card that goes into a bundle, written from its manifest."""

from collections.abc import Mapping
from typing import Any

UNUSED = (
    "Scans will not run this student: on the validation clips it must find an incident that the "
    "default detector misses, and add no false alarm. The setting require_gain: false lifts that."
)

_USED = "Scans run it beside the default detector, on the cameras that it was trained on."
_CARD = """\
# Vedette video student

For `vedette video scan --model`. `student.onnx` is a small convolutional network, distilled from
TMA-Net ({preset} preset) on the features of `{encoder}`. It judges {boxes} by their grey picture,
optical flow and motion energy. A score is not a probability: 0.5 is a threshold set on validation
clips.

| Part | Clips | Sampled frames | Abnormal |
|---|--:|--:|--:|
{parts}

On the validation frames its AUC is {auc:.1%}, and the threshold flags {recall:.1%} of the abnormal
and {false_alarms:.1%} of the normal ones. Those clips also chose the epoch and the threshold, so
expect less on others. The bundle holds none of the footage.

{use}

## Limits

- It knows the kinds of incident that were labelled, as these cameras show them.
- It recognises no faces and identifies nobody.
"""


def write_card(student: Mapping[str, Any], preset: str, notes: str = "") -> str:
    """The card's Markdown, from the manifest's entry. `notes` tell the terms of the footage."""
    parts = [
        f"| {name} | {part['clips']:,} | {part['frames']:,} | {part['abnormal']:,} |"
        for name, part in student["sources"].items()
    ]
    card = _CARD.format(
        preset=preset,
        use=_USED if student["used"] else UNUSED,
        encoder=student["encoder"],
        boxes="the objects that `detector.onnx` finds" if student["detector"] else "moving regions",
        parts="\n".join(parts),
        **student["validation"],
    )
    return f"{card}\n{notes.strip()}\n" if notes else card
