"""Reflection that is too slow for a one-second window, but goes on and on."""

import numpy as np

from vedette.ddos.arrays import Array, group, mix
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import Family, are_amplified
from vedette.ddos.traffic import SECOND

SCORE = 0.5
SPAN = 180 * SECOND
MIN_PACKETS, MIN_SECONDS = 100, 30
"""So many unasked answers within `SPAN`, in so many different seconds, are a trickle."""
_DNS = 53


def may_trickle(suspects: Sorted) -> Array:
    """Which rows are of a kind that an honest network has no steady supply of."""
    dns = (suspects.family == Family.REFLECTION) & (suspects.traffic.source_port == _DNS)
    kinds: Array = (dns | (suspects.family == Family.SYN_ACK)) & ~suspects.familiar
    return kinds


def trickles(rows: Sorted) -> tuple[Array, Array]:
    """The numbers of the rows that are part of a trickle, and when each trickle became plain."""
    found, plain = [np.zeros(0, np.intp)], [np.zeros(0, np.int64)]
    groups = group(mix(rows.traffic.target.keys(), rows.family))
    rows_of_many = np.flatnonzero((np.bincount(groups.of_row) >= MIN_PACKETS)[groups.of_row])
    odd = (rows.family == Family.SYN_ACK) | are_amplified(rows.traffic)
    for members in group(mix(groups.of_row[rows_of_many])).members():
        numbers = rows_of_many[members]
        numbers = numbers[np.argsort(rows.traffic.time[numbers], kind="stable")]
        time, ends = rows.traffic.time[numbers], np.arange(1, len(numbers) + 1)
        starts = np.searchsorted(time, time - SPAN)
        seconds = np.cumsum(np.diff(time // SECOND, prepend=-1) > 0)
        oddities = np.concatenate([[0], np.cumsum(odd[numbers])])
        count = oddities[ends] - oddities[starts]
        # A resolver seen in one direction gets large answers too, but among many small ones.
        alarm = (count >= MIN_PACKETS) & (count >= 0.8 * (ends - starts))
        alarm &= seconds - seconds[starts] >= MIN_SECONDS
        if alarm.any():
            next_alarm = np.minimum(np.searchsorted(time[alarm], time), alarm.sum() - 1)
            wait = time[alarm][next_alarm] - time
            covered = (wait >= 0) & (wait <= SPAN)
            found.append(numbers[covered])
            plain.append((time + wait)[covered])
    return np.concatenate(found), np.concatenate(plain)
