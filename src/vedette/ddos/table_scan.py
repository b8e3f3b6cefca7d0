"""Examines a flow table: its windows if it has addresses and times, and CICFlowMeter's rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vedette.core.report import Reason
from vedette.ddos.addresses import Scope
from vedette.ddos.arrays import Array, find, group, mix
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import REFLECTOR_PORTS, Family
from vedette.ddos.detection.judge import ALARM
from vedette.ddos.detection.watch import Basis, Hits, make_hits
from vedette.ddos.examination import Examination
from vedette.ddos.incidents.ledger import Ledger
from vedette.ddos.model import Models
from vedette.ddos.reading.cells import MINUTE, ambiguous_date
from vedette.ddos.reading.dialects import CICFLOWMETER, NFDUMP
from vedette.ddos.reading.exports import Flows, exported_flows, measured_columns, measured_flows
from vedette.ddos.reading.records import Records, as_rows, as_traffic
from vedette.ddos.reading.tables import Table
from vedette.ddos.traffic import SECOND, TCP, UDP

# The flow model is wrong about a few honest rows, so it takes many to make an incident.
_LEAST_ROWS = 20
_LEAST_SHARE_OF_VICTIM, _LEAST_SHARE_OF_TABLE, _DOUBTFUL_SHARE = 0.25, 0.05, 0.02
_RUN_ROWS = 500
_LEAST_EVIDENT_RATE, _ROWS_FOR_EVIDENT_RATE = 10, 20


class TableScan:
    """One table, which `examine` reads to its end."""

    def __init__(self, models: Models, exam: Examination, sampling_rate: int) -> None:
        self._models, self._exam, self._sampling_rate = models, exam, sampling_rate
        self._ledger: Ledger | None = None
        self._resolution: int | None = None
        self._rows = self._flagged = 0
        self._nameless = Ledger(None, exam.gaps)
        self._has_run = False

    def examine(self, tables: Iterable[Table]) -> None:
        """Put what the rows show into the examination."""
        for table in tables:
            self._exam.format = table.dialect.name
            scores, readable = self._stretch(table)
            self._rows += len(table)
            self._exam.records += int(readable.sum())
            message = "Rows with unreadable counts, times or addresses were skipped: {count}."
            self._exam.gaps.add("ddos.bad_rows", message, np.count_nonzero(~readable))
            if self._exam.flow_scores is not None:
                self._exam.flow_scores += [
                    s if ok else None
                    for s, ok in zip(scores.tolist(), readable.tolist(), strict=True)
                ]
        self._conclude()

    def _stretch(self, table: Table) -> tuple[Array, Array]:
        first = self._rows + 1
        if table.dialect is CICFLOWMETER:
            columns = measured_columns(table)
            scores = self._models.flow_scores(columns)
            flows = measured_flows(table, columns, scores >= ALARM, first)
        else:
            scores, flows = np.zeros(len(table)), exported_flows(table, first)
        if self._ledger is None:
            self._resolution = _resolution(flows)
            self._ledger = self._exam.open_ledger(self._resolution)
            self._remark(table, flows)
        by_windows = self._watch(flows, self._ledger, table, first)
        flagged = flows.readable & (scores >= ALARM) & (by_windows == 0)
        if flagged.any():
            self._enter_flagged(flows, flagged, scores, self._ledger)
        return np.maximum(scores, by_windows), flows.readable

    def _remark(self, table: Table, flows: Flows) -> None:
        if "Timestamp" in table.columns and not flows.timed.any():
            message = "Timestamp holds no dates, so rows are judged one by one, without rates."
            self._exam.remarks.append(Reason("ddos.no_times", message))
        starts = table.columns.get("Timestamp", table.columns.get("start"))
        if starts is not None and (date := ambiguous_date(starts)):
            message = (
                f"The date {date} can be read two ways, and was read day first. "
                "If the month is first, save the dates as year-month-day."
            )
            self._exam.remarks.append(Reason("ddos.ambiguous_date", message))
        if table.dialect is NFDUMP and "flags" not in table.columns:
            message = "TCP floods are named by guess, as there are no flags; use nfdump -o json."
            self._exam.remarks.append(Reason("ddos.no_flags", message))

    def _watch(self, flows: Flows, ledger: Ledger, table: Table, first: int) -> Array:
        """The window model's score for each row that is part of an attack, and 0 for the others."""
        scores, records = np.zeros(len(table)), flows.records()
        if self._resolution is None or not records:
            return scores
        if self._resolution == MINUTE:
            offset = (mix(records.row) >> np.uint64(32)).astype(np.int64) % MINUTE
            records = replace(records, start=records.start + offset)
        records, rate = _scaled(records, self._sampling_rate, by_collector=table.dialect is NFDUMP)
        stream = (part for batch in as_traffic(records, rate) for part in (batch, None))
        for hits in self._exam.follow(stream, self._models.window_scores, ledger, rate):
            np.maximum.at(scores, hits.rows.traffic.row - first, hits.score)
        return scores

    def _enter_flagged(self, flows: Flows, flagged: Array, scores: Array, ledger: Ledger) -> None:
        forward, named = flows.forward, flows.forward.target.are_known()
        forward = replace(forward, packets=np.maximum(forward.packets, 1) * self._sampling_rate)
        self._flagged += int(flagged.sum())
        if (nameless := flagged & ~named).any():
            self._nameless.add(
                _hits(replace(forward, start=forward.start * 0)[nameless], scores[nameless])
            )
            runs = np.bincount(np.flatnonzero(nameless) // _RUN_ROWS)
            self._has_run |= bool(runs.max() >= _RUN_ROWS / 2)
        if self._resolution is None:
            forward = replace(forward, start=forward.start * 0)
        else:
            flagged = flagged & flows.timed
        chosen = _concentrated(forward, flagged & named & forward.target.are_hosts(), ledger)
        if chosen.any():
            self._exam.announce(ledger.add(_hits(forward[chosen], scores[chosen])))

    def _conclude(self) -> None:
        exam, share = self._exam, self._flagged / max(self._exam.records, 1)
        many = self._flagged >= _LEAST_ROWS and share >= _LEAST_SHARE_OF_TABLE
        if many or self._has_run or share >= 0.5:
            exam.ledgers.append(self._nameless)
        if self._flagged and not any(exam.ledgers):
            exam.doubtful = share >= _DOUBTFUL_SHARE
            exam.score = max(exam.score, ALARM * min(share / _LEAST_SHARE_OF_TABLE, 1))
            message = (
                f"The flow model flags {self._flagged:,} of {exam.records:,} rows, "
                "too few or too scattered for an incident."
            )
            exam.remarks.append(Reason("ddos.scattered_rows", message))


def _resolution(flows: Flows) -> int | None:
    """How exact the table's times are, in microseconds."""
    start = flows.forward.start[flows.timed]
    if not len(start):
        return None
    # A few rows in one second can fall on a whole minute by chance.
    whole_minutes = not (start % MINUTE).any() and flows.forward.duration.max() >= SECOND
    return MINUTE if whole_minutes else SECOND


def _scaled(records: Records, rate: int, *, by_collector: bool) -> tuple[Records, int]:
    """Records that count all packets, and the sampling rate. nfcapd may have scaled them."""
    if by_collector and len(records) >= _ROWS_FOR_EVIDENT_RATE:
        evident = int(np.gcd.reduce(records.packets.astype(np.int64)))
        if evident % rate == 0 if rate > 1 else evident >= _LEAST_EVIDENT_RATE:
            return records, rate if rate > 1 else evident
    return replace(records, packets=records.packets * rate), rate


def _concentrated(records: Records, flagged: Array, ledger: Ledger) -> Array:
    """The flagged rows whose target gets many of them, or is known to be under attack."""
    keys = records.target.keys()
    targets = group(keys)
    count = targets.total(flagged)
    dense = (count >= _LEAST_ROWS) & (count >= _LEAST_SHARE_OF_VICTIM * np.bincount(targets.of_row))
    # CICFlowMeter turns some flows round, which makes a victim's answers look like an attack.
    source = find(records.source.keys(), keys[targets.first])
    answer = (source >= 0) & (count[source] > count[targets.of_row]) | ledger.covers(records.source)
    chosen: Array = flagged & (dense[targets.of_row] & ~answer | ledger.covers(records.target))
    return chosen


def _hits(records: Records, scores: Array) -> Hits:
    traffic = as_rows(records)
    tcp, udp = traffic.protocol == TCP, traffic.protocol == UDP
    cases = {
        Family.REQUEST: tcp & traffic.settled,
        Family.SYN: tcp,
        Family.REFLECTION: udp & REFLECTOR_PORTS[traffic.source_port],
        Family.UDP: udp,
        Family.ICMP: traffic.are_icmp(),
    }
    family = np.select(list(cases.values()), list(cases), Family.OTHER).astype(np.uint8)
    no = np.zeros(len(traffic), bool)
    rows = Sorted(traffic, family, mix(traffic.row), ~no, no, no, no)
    return make_hits(rows, Scope.HOST, scores, traffic.time, Basis.FLOW_MODEL)
