"""A timeline as the pages draw it."""

from dataclasses import dataclass

from vedette.ddos.incidents import wording
from vedette.ddos.results import Timeline


@dataclass(frozen=True)
class Chart:
    """`outline` is an SVG path in a box `width` wide and 100 high."""

    outline: str
    width: int
    caption: str
    start: str
    end: str


def chart(timeline: Timeline | None) -> Chart | None:
    """Nothing for a timeline of one step."""
    if not timeline or len(rates := timeline.packets_per_second) < 2:
        return None
    top, step = max(*rates, 1e-9), timeline.step_seconds
    steps = "".join(f"V{100 - rate / top * 100:.1f}h1" for rate in rates)
    return Chart(
        f"M0 100{steps}V100z",
        len(rates),
        f"Packets a second in steps of {wording.span(step)}, up to {wording.rate(top, 'pps')}",
        wording.moment(timeline.start),
        f"+{wording.span(step * len(rates))}",
    )
