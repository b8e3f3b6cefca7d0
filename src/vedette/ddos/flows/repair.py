"""Undoes a fault of CICFlowMeter's builds of 2018, which count a flow's first packet backward."""

import numpy as np

from vedette.ddos.arrays import Array

_FORWARD, _BACKWARD = "Total Fwd Packets", "Total Backward Packets"
_WINDOW, _HEADER = "Init_Win_bytes_forward", "min_seg_size_forward"


def repaired(columns: dict[str, Array]) -> dict[str, Array]:
    """The columns with that packet moved forward, if they come from such a build.

    Otherwise every flood would seem to be answered. The sign is that each flow has a backward
    packet, and none has what the first forward one sets.
    """
    if not {_FORWARD, _BACKWARD, _WINDOW, _HEADER} <= set(columns):
        return columns
    if ((columns[_WINDOW] >= 0) | (columns[_HEADER] > 0) | (columns[_BACKWARD] == 0)).any():
        return columns
    unknown = np.full(len(columns[_FORWARD]), np.nan)
    # Only where it is the one backward packet is its length known.
    alone, only = columns[_BACKWARD] == 1, columns[_FORWARD] == 0
    found = {_FORWARD: columns[_FORWARD] + 1, _BACKWARD: columns[_BACKWARD] - 1, _HEADER: unknown}
    found[_WINDOW] = np.where(alone, columns.get("Init_Win_bytes_backward", unknown), np.nan)
    for name, join in (
        ("Total Length of {} Packets", np.add),
        ("{} Packet Length Max", np.maximum),
        ("{} Packet Length Min", np.minimum),
        ("{} Packet Length Mean", None),
        ("{} Packet Length Std", None),
    ):
        ours, theirs = (columns.get(name.format(side), unknown) for side in ("Fwd", "Bwd"))
        both = join(ours, theirs) if join else np.where(name.endswith("Std"), ours, unknown)
        found[name.format("Fwd")] = np.where(only, unknown, np.where(alone, both, ours))
        found[name.format("Bwd")] = np.where(alone, 0, theirs)
    return columns | found
