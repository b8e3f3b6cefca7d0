"""The model card that goes into a bundle, written from its manifest."""

from collections.abc import Mapping
from typing import Any

from vedette.ddos.model import FLOWS, WINDOWS

_FLOW_MODELS = {
    "default": "Perceptrons, averaged. They see no address, port, flag count or `Inbound`",
    "paper": "The published bidirectional RNN. It uses ports and `Inbound`",
}
_ABOUT = """\
# Vedette DDoS models

For `vedette ddos`. A score is not a probability: 0.5 is a threshold set on validation data.

| File | Judges | What it is |
|---|---|---|
| `windows.onnx` | One second of suspect traffic to one host or prefix | A bidirectional \
GRU over that second and the five before it. It sees no address or port |
| `flows.onnx` | One row of a CICFlowMeter table | {flow_model} |

## Limits

- The window model's idea of a busy honest network is synthetic.
- Slow floods of well-formed requests look like visitors, and a load test looks like a flood.
- A single flow says little. On an unfamiliar network the flow model misses more HTTP floods and
  raises more false alarms than on its test data.
"""


def write_card(manifest: Mapping[str, Any], notes: str = "") -> str:
    """The card's Markdown. `notes` tell the terms of the training data."""
    lines = [_ABOUT.format(flow_model=_FLOW_MODELS[manifest["provenance"]["preset"]])]
    lines += ["## Training data\n", "The bundle holds none of it.\n"]
    lines.append("| Model | Source | Count |\n|---|---|--:|")
    for name in (WINDOWS, FLOWS):
        lines += [f"| {name} | {what} | {n:,} |" for what, n in manifest[name]["sources"].items()]
    return "\n".join([*lines, *(["", notes.strip()] if notes else []), ""])
