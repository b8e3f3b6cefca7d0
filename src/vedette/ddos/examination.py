"""What is known of one input while it is read, and the report that follows from it."""

from collections.abc import Callable, Iterable, Iterator

from vedette.core.report import Level, Reason, Report, Status
from vedette.ddos.detection.judge import ALARM, Scorer
from vedette.ddos.detection.watch import Hits, Watch, steps
from vedette.ddos.incidents.ledger import Ledger
from vedette.ddos.incidents.tally import Tally
from vedette.ddos.incidents.wording import headline
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.results import DETECTOR, Details, Incident, ScanReport
from vedette.ddos.traffic import Traffic

OnIncident = Callable[[Incident], object]

_MAX_REASONS = 20


class Examination:
    """Readers fill this in."""

    def __init__(self, on_incident: OnIncident | None) -> None:
        self.gaps, self._on_incident = Gaps(), on_incident
        self.ledgers: list[Ledger] = []
        self.format: str | None = None
        self.records, self.score = 0, 0.0
        self.flow_scores: list[float | None] | None = None
        self.remarks: list[Reason] = []
        self.doubtful = False
        """Something is odd, but too little for an incident."""

    def open_ledger(self, resolution: int | None) -> Ledger:
        """A ledger whose incidents go into the report."""
        self.ledgers.append(Ledger(resolution, self.gaps))
        return self.ledgers[-1]

    def follow(
        self, stream: Iterable[Traffic | None], scorer: Scorer, ledger: Ledger, sampling_rate: int
    ) -> Iterator[Hits]:
        """Enter the attacks that the window model finds, and yield their rows."""
        watch = Watch(scorer, sampling_rate)
        for step in steps(stream, sampling_rate):
            hits = watch.hits(step)
            self.score = max(self.score, watch.highest_score)
            begun = ledger.add(hits)
            ledger.note_honest(step.rows)
            self.announce(begun)
            yield hits

    def announce(self, begun: Iterable[Tally]) -> None:
        """Tell of incidents that have just begun."""
        if self._on_incident:
            for tally in begun:
                self._on_incident(tally.incident())

    def report(self, name: str) -> ScanReport:
        """The result so far."""
        incidents = tuple(found for ledger in self.ledgers for found in ledger.incidents())
        gaps = self.gaps.reasons()
        status = Status.OK if not gaps else Status.INCOMPLETE if self.records else Status.UNREADABLE
        worst = sorted(incidents, key=lambda incident: -incident.packets)[:_MAX_REASONS]
        reasons = [Reason(f"ddos.{found.vector}", f"{headline(found)}.") for found in worst]
        if not self.records and not gaps:
            reasons.append(Reason("ddos.no_traffic", "It holds no IP traffic to examine."))
        if incidents:
            slow = all(incident.low_rate for incident in incidents)
            level, label = (Level.REVIEW, "LOW_RATE") if slow else (Level.ALERT, "ATTACK")
        elif gaps or self.doubtful or not self.records:
            level, label = Level.INCONCLUSIVE, "UNKNOWN"
        else:
            level, label = Level.CLEAR, "NO_ATTACK"
        quiet = min(self.score, ALARM * 0.99) if self.records else None
        score = max((incident.score for incident in incidents), default=quiet)
        scores = None if self.flow_scores is None else tuple(self.flow_scores)
        details = Details(incidents, self.format, self.records, scores)
        return Report(
            DETECTOR, name, status, level, label, score, (*reasons, *gaps, *self.remarks), details
        )
