"""The model card that goes into a bundle, written from its provenance."""

from collections.abc import Iterator, Mapping
from typing import Any

_ABOUT = """\
# Vedette QR models

The link model scores a web link from its text alone. It never sees the page, the scheme, a leading
`www.` or a trailing slash. The context model reads the words and the picture around a code, and can
only raise that score.

| Part | What it is |
|---|---|
| `link.onnx` | A byte CNN and two n-gram models, blended; embedding tables in 8 bits |
| `context.onnx` | Attention over word tokens, link tokens and picture patches; tables in 8 bits |
| `lists.json` | Brands, shared services, hosting providers and confusable letters |
| `popularity.bin` | Hashes of popular domains |
| `manifest.json` | File hashes, vocabulary, calibration, settings and training curves |

A score is not a probability. It is calibrated, with the rules, on the validation split's honest
links: {warning:.2%} of them reach 0.5 (WARNING) and {block:.3%} reach 0.8 (BLOCK).

## Limits

- A link on an ordinary-looking name, or on a site that was broken into, can pass as SAFE.
- Honest sites that look like the training data's phishing get false alarms.
- Short links, forms and shared documents are not scored at all; only their context is.
- The context model knows stickers from synthetic pictures only. One that hides the code beneath it
  wholly cannot be seen.
- Campaigns change, so recall falls as the model ages.
"""


def write_card(provenance: Mapping[str, Any]) -> str:
    """The card's Markdown."""
    link, context = provenance["link"], provenance["context"]
    rates = link["false_alarm_rates"]
    lines = [
        _ABOUT.format(warning=rates["WARNING"], block=rates["BLOCK"]),
        "## Training data\n",
        "Rows of the train and validation splits. The bundle holds none of them.\n",
        "### Links\n",
        *_sources(link),
        f"Added to them: {link['synthetic_links']:,} synthetic honest links, and "
        f"{link['presumed_honest_hosts']:,} hosts that are presumed honest.\n",
        *_notes(link),
    ]
    heading = "### Texts and pictures\n"
    while context:
        lines += [heading, *_sources(context)]
        lines.append(f"Added to them: {context['synthetic_scenes']:,} synthetic scenes.\n")
        lines += _notes(context) if context["notes"] != link["notes"] else []
        context, heading = context["continues"], "### What the context model had learned before\n"
    lines += ["## Lists\n", "| List | Taken from | Terms |\n|---|---|---|"]
    lines += [f"| {s['list']} | {s['from']} | {s['terms']} |" for s in provenance["lists"]]
    return "\n".join([*lines, ""])


def _sources(part: Mapping[str, Any]) -> Iterator[str]:
    yield "| Source | Honest | Phishing |\n|---|--:|--:|"
    for source, counts in part["sources"].items():
        yield f"| {source or '(not named)'} | {counts['honest']:,} | {counts['phishing']:,} |"
    yield ""


def _notes(part: Mapping[str, Any]) -> list[str]:
    return [part["notes"].strip() + "\n"] if part["notes"] else []
