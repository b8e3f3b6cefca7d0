"""Correlation-based feature selection."""

import numpy as np

from vedette.ddos.arrays import Array

PUBLISHED = (
    *("Source Port", "Destination Port", "Protocol", "Flow Duration", "Total Fwd Packets"),
    *("Total Length of Fwd Packets", "Total Length of Bwd Packets"),
    *(f"{side} Packet Length {s}" for side in ("Fwd", "Bwd") for s in ("Min", "Std")),
    *("Flow Bytes/s", "Flow IAT Min"),
    *(f"{side} IAT {s}" for side in ("Fwd", "Bwd") for s in ("Total", "Min")),
    *("Fwd PSH Flags", "Fwd Header Length", "Fwd Packets/s", "Bwd Packets/s", "Max Packet Length"),
    *(f"{flag} Flag Count" for flag in ("SYN", "ACK", "URG", "CWE")),
    *("Down/Up Ratio", "Init_Win_bytes_forward", "Init_Win_bytes_backward"),
    *("act_data_pkt_fwd", "min_seg_size_forward"),
    *("Active Mean", "Active Std", "Active Min", "Idle Mean", "Idle Std", "Inbound"),
)
"""What the paper's own selection kept."""

_PATIENCE = 5


def select(values: Array, attack: Array) -> list[int]:
    """The columns of [rows, columns] with the best merit, found by adding one at a time.

    The merit of k columns is k·r_cf / sqrt(k + k(k-1)·r_ff), where r_cf is their mean absolute
    correlation with the class and r_ff with each other.
    """
    left = np.flatnonzero(values.min(axis=0) < values.max(axis=0)).tolist()
    correlation = np.zeros((values.shape[1] + 1,) * 2)
    varying = [*left, values.shape[1]]
    both = np.column_stack([values[:, left], attack]).astype(np.float64)
    correlation[np.ix_(varying, varying)] = np.abs(np.corrcoef(both, rowvar=False))

    def merit(columns: list[int]) -> float:
        return float(
            correlation[columns, -1].sum() / np.sqrt(correlation[np.ix_(columns, columns)].sum())
        )

    chosen: list[int] = []
    best: list[int] = []
    while left and len(chosen) - len(best) < _PATIENCE:
        chosen.append(max(left, key=lambda column: merit([*chosen, column])))
        left.remove(chosen[-1])
        if not best or merit(chosen) > merit(best) + 1e-9:
            best = chosen.copy()
    return sorted(best)
