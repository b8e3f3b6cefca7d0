"""The model card that goes into a bundle, written from its manifest."""

from collections.abc import Mapping
from typing import Any

_NETWORKS = {
    "default": "A small encoder, distilled from {encoder}, which says of each word whether a "
    "machine wrote it",
    "paper": "{encoder} with a classification head, as published. Its threshold is 0.5, and takes "
    "no care over false alarms",
}
_ABOUT = """\
# Vedette essay model

For `vedette essay`. {network}. Its weights have 8 bits or fewer.

It flagged {flagged:,} of {essays:,} human essays ({measured_on}).

## Limits

- A flag is a reason to talk with the writer. It is never proof, and must not decide a mark.
- It knows English prose only, and the kinds of writer listed below. Others may be flagged more.
- Text that was rewritten with care, or by newer generators, is missed more often.
- A person's text that a machine polished or translated may be flagged.

## Training data

The bundle holds none of it.

| Source | Human | Machine |
|---|--:|--:|"""


def write_card(manifest: Mapping[str, Any], notes: str = "") -> str:
    """The card's Markdown. `notes` tell the terms of the training data."""
    provenance = manifest["provenance"]
    network = _NETWORKS[provenance["preset"]].format(**provenance["settings"])
    lines = [_ABOUT.format(network=network, **manifest["false_alarms"])]
    sources = provenance["sources"].items()
    lines += [f"| {name} | {n['human']:,} | {n['machine']:,} |" for name, n in sources]
    return "\n".join([*lines, *(["", notes.strip()] if notes else []), ""])
