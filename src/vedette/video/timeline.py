"""Scores over time: gathered in bounded memory, and laid out as the pages draw them."""

from dataclasses import dataclass
from itertools import groupby

from vedette.video.results import Details, Timeline
from vedette.video.wording import clock

MAX_STEPS = 600


class Tally:
    """Keeps the highest score of each step, and doubles the step whenever it runs out of them."""

    def __init__(self, step_seconds: float) -> None:
        self._step = step_seconds
        self._scores: list[float | None] = []

    def add(self, start_seconds: float, end_seconds: float, score: float | None) -> None:
        """Note a score that holds over a stretch. None only lengthens the timeline."""
        while self._place(end_seconds) >= MAX_STEPS:
            pairs = (self._scores[at : at + 2] for at in range(0, len(self._scores), 2))
            self._scores = [_highest(*pair) for pair in pairs]
            self._step *= 2
        last = self._place(end_seconds)
        self._scores += [None] * (last + 1 - len(self._scores))
        for place in range(min(last, self._place(start_seconds) + 1), last + 1):
            self._scores[place] = _highest(self._scores[place], score)

    def timeline(self) -> Timeline:
        """What was noted so far."""
        scores = (score and round(score, 3) for score in self._scores)
        return Timeline(self._step, tuple(scores))

    def _place(self, seconds: float) -> int:
        return max(0, int(seconds / self._step + 1e-6))


def _highest(*scores: float | None) -> float | None:
    return max((score for score in scores if score is not None), default=None)


@dataclass(frozen=True)
class Chart:
    """SVG paths in a box `width` wide and 100 high, whose middle line is the threshold."""

    width: int
    scores: str
    events: str
    unexamined: str
    caption: str
    end: str


def chart(details: Details) -> Chart | None:
    """Nothing where nothing was scored."""
    timeline = details.timeline
    if not timeline or _highest(*timeline.scores) is None:
        return None
    scores, unexamined, at = [], [], 0
    for examined, run in groupby(timeline.scores, lambda score: score is not None):
        heights = [100 - 100 * (score or 0) for score in run]
        if examined:
            scores.append(f"M{at} {heights[0]:.1f}{''.join(f'V{y:.1f}h1' for y in heights)}")
        else:
            unexamined.append(_band(at, len(heights)))
        at += len(heights)
    step = timeline.step_seconds
    events = (
        _band(event.start_seconds / step, (event.end_seconds - event.start_seconds) / step + 1)
        for event in details.intervals
    )
    caption = "How unusual each moment is. The dashed line is this camera's threshold."
    caption += " Grey was not examined." if unexamined else ""
    return Chart(
        at, "".join(scores), "".join(events), "".join(unexamined), caption, clock(details.seconds)
    )


def _band(left: float, width: float) -> str:
    return f"M{left:.1f} 0h{width:.1f}V100h-{width:.1f}z"
