"""Cuts a stream of traffic into batches of whole seconds."""

from collections.abc import Iterable, Iterator

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.detection.conversations import GRACE
from vedette.ddos.traffic import SECOND, Traffic

MAX_HELD_ROWS = 400_000
"""A second with more rows is judged in parts, which keeps memory bounded."""


def whole_seconds(stream: Iterable[Traffic | None]) -> Iterator[tuple[Traffic, Array]]:
    """Batches, and which of their rows are due. The other rows come again in the next batch.

    None in the stream is a pause, which makes everything due, as its end does.
    """
    held: list[Traffic] = []
    count, judged_until = 0, None
    for traffic in stream:
        if traffic:
            held.append(traffic)
            count += len(traffic)
            now = int(traffic.time[-1])
            until = (now - GRACE) // SECOND * SECOND
            if until == judged_until and count < MAX_HELD_ROWS:
                continue
            batch, judged_until = Traffic.join(held), until
            # What is far ahead of the last packet comes from a clock that has since jumped back.
            due = (batch.time < until) | (batch.time > now + SECOND)
            if count - np.count_nonzero(due) >= MAX_HELD_ROWS:
                due[: -MAX_HELD_ROWS // 8] = True
            held = [batch[~due]]
            count = len(held[0])
            if due.any():
                yield batch, due
        elif traffic is None and count:
            yield Traffic.join(held), np.ones(count, bool)
            held, count = [], 0
    if count:
        yield Traffic.join(held), np.ones(count, bool)
