"""From the codes and lines of text that the browser read to sightings."""

from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vedette.core.report import Reason
from vedette.qr.judging.sighting import MAX_TEXT_CHARACTERS, Outline, Sighting, lying_on_another
from vedette.qr.reading.found import Code, Part
from vedette.qr.reading.nearness import Neighbourhood
from vedette.qr.reading.sequence import join_parts

_UNREAD = Reason(
    "qr.code_unreadable",
    "There is a QR code here that could not be read. Take the picture again, closer.",
)
_WORDS_GAPS = {
    "failed": Reason(
        "qr.words_unread", "The words around the code could not be read, so they were not checked."
    ),
    "too_many": Reason(
        "qr.words_unread", "There are too many words here to check them all. Move closer."
    ),
}


@dataclass(frozen=True)
class Message:
    """An ordinary code, or all that was found of a structured-append set."""

    sighting: Sighting
    outlines: Sequence[Outline] = ()
    number: int = 1
    """Its place in the picture, which stays when verdicts change the order."""
    missing: int = 0
    """How many of its parts did not show."""


@dataclass(frozen=True)
class Scene:
    """All that one picture, or one typed payload, holds."""

    messages: list[Message]
    gaps: Sequence[Reason] = ()
    pending: bool = False
    """Whether the words and the surroundings are still to come."""


def read_scene(request: Mapping[str, Any]) -> Scene:
    """A request has `typed`, or else `codes`, `unread`, `lines` and the state of the `words`."""
    if "typed" in request:
        return Scene([Message(Sighting(request["typed"]))])
    found = request["codes"]
    codes = [Code(code["payload"], code["corners"], _part(code.get("part"))) for code in found]
    on_another = lying_on_another([(code.payload, code.corners) for code in codes])
    lines = ((line["text"], line["corners"]) for line in request["lines"])
    texts = Neighbourhood([code.corners for code in codes]).texts(lines)
    messages = []
    for number, joined in enumerate(join_parts(codes), start=1):
        first = joined.members[0]
        around = b64decode(found[first].get("surroundings", ""))
        text = texts[first][:MAX_TEXT_CHARACTERS]
        sighting = Sighting(joined.payload, text, around, on_another[first])
        outlines = [codes[member].corners for member in joined.members]
        messages.append(Message(sighting, outlines, number, joined.missing))
    gaps = [_UNREAD] if request["unread"] else []
    if gap := _WORDS_GAPS.get(request["words"]):
        gaps.append(gap)
    return Scene(messages, gaps, pending=request["words"] == "pending")


def _part(part: Mapping[str, Any] | None) -> Part | None:
    if part is None:
        return None
    return Part(part["index"], part["count"], part["parity"], b64decode(part["content"]))
