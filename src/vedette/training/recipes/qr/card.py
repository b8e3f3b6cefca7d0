"""The model card that goes into a bundle, written from its manifest."""

from collections.abc import Mapping
from typing import Any

CARD_FILE = "CARD.md"

_ABOUT = """\
# Vedette link model

Scores a web link from its text alone, for `vedette qr`. It never sees the page, the scheme, a
leading `www.` or a trailing slash.

| Part | What it is |
|---|---|
| `link.onnx` | A byte CNN and two n-gram models, blended; embedding tables in 8 bits |
| `lists.json` | Brands, shared services, hosting providers and confusable letters |
| `popularity.bin` | Hashes of popular domains |
| `manifest.json` | File hashes, vocabulary, calibration, settings and training curves |

A score is not a probability. It is calibrated, with the rules, on the validation split's honest
links: {warning:.2%} of them reach 0.5 (WARNING) and {block:.3%} reach 0.8 (BLOCK).

## Limits

- A link on an ordinary-looking name, or on a site that was broken into, can pass as SAFE.
- Honest sites that look like the training data's phishing get false alarms.
- Short links, forms and shared documents are not scored at all.
- Campaigns change, so recall falls as the model ages.
"""


def write_card(manifest: Mapping[str, Any], notes: str = "") -> str:
    """The card's Markdown. `notes` tell the terms of the training data."""
    provenance = manifest["provenance"]
    rates = provenance["false_alarm_rates"]
    rows = (
        f"| {source or '(not named)'} | {counts['honest']:,} | {counts['phishing']:,} |"
        for source, counts in provenance["sources"].items()
    )
    lists = (f"| {s['list']} | {s['from']} | {s['terms']} |" for s in provenance["lists"])
    return "\n".join(
        [
            _ABOUT.format(warning=rates["WARNING"], block=rates["BLOCK"]),
            "## Training data\n",
            "Rows of the train and validation splits. The bundle holds none of them.\n",
            "| Source | Honest | Phishing |\n|---|--:|--:|",
            *rows,
            f"\nAdded to them: {provenance['synthetic_links']:,} synthetic honest links, and "
            f"{provenance['presumed_honest_hosts']:,} hosts that are presumed honest.\n",
            *([notes.strip() + "\n"] if notes else []),
            "## Lists\n",
            "| List | Taken from | Terms |\n|---|---|---|",
            *lists,
            "",
        ]
    )
