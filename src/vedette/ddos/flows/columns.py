"""CICFlowMeter's columns, under the names of its third version, and their other spellings."""

import re

_SPREAD = ("Mean", "Std", "Max", "Min")
_SIDES = ("Fwd", "Bwd")
FLAGS = ("FIN", "SYN", "RST", "PSH", "ACK", "URG", "ECE", "CWE")
"""In the order of their bits."""

IDENTITY = (
    *("Flow ID", "Source IP", "Source Port", "Destination IP", "Destination Port"),
    *("Protocol", "Timestamp"),
)
MEASURES = (
    *("Flow Duration", "Total Fwd Packets", "Total Backward Packets"),
    *(f"Total Length of {side} Packets" for side in _SIDES),
    *(f"{side} Packet Length {s}" for side in _SIDES for s in ("Max", "Min", "Mean", "Std")),
    *("Flow Bytes/s", "Flow Packets/s", *(f"Flow IAT {s}" for s in _SPREAD)),
    *(f"{side} IAT {s}" for side in _SIDES for s in ("Total", *_SPREAD)),
    *(f"{side} {flag} Flags" for flag in ("PSH", "URG") for side in _SIDES),
    *(f"{side} {what}" for what in ("Header Length", "Packets/s") for side in _SIDES),
    *("Min Packet Length", "Max Packet Length"),
    *(f"Packet Length {s}" for s in ("Mean", "Std", "Variance")),
    *(f"{flag} Flag Count" for flag in (*FLAGS[:6], "CWE", "ECE")),
    *("Down/Up Ratio", "Average Packet Size", *(f"Avg {side} Segment Size" for side in _SIDES)),
    *(f"{side} Avg {s}" for side in _SIDES for s in ("Bytes/Bulk", "Packets/Bulk", "Bulk Rate")),
    *(f"Subflow {side} {what}" for side in _SIDES for what in ("Packets", "Bytes")),
    *("Init_Win_bytes_forward", "Init_Win_bytes_backward"),
    *("act_data_pkt_fwd", "min_seg_size_forward"),
    *(f"{state} {s}" for state in ("Active", "Idle") for s in _SPREAD),
)
NUMBERS = ("Source Port", "Destination Port", "Protocol", *MEASURES, "Inbound")

_SYNONYMS = {
    **dict.fromkeys(("pkt", "pkts", "packets"), "packet"),
    **dict.fromkeys(("b", "blk"), "bulk"),
    "len": "length",
    "tot": "total",
    "totlen": "total length",
    "byts": "bytes",
    "of": "",
    "forward": "fwd",
    "backward": "bwd",
    "src": "source",
    "dst": "destination",
    "seg": "segment",
    "var": "variance",
    "average": "avg",
    "cnt": "count",
    "cwr": "cwe",
}


def spelling_key(name: str) -> str:
    """What all spellings of a column share: `TotLen Fwd Pkts`, `Total Length of Fwd Packet`."""
    words = " ".join(_SYNONYMS.get(w, w) for w in re.findall("[a-z0-9]+", name.lower()))
    return " ".join(sorted(words.split()))
