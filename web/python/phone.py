"""What the phone app's worker calls: from what was read in a picture to what is shown.

Everything crosses as JSON. The build runs this under Pyodide and saves the interpreter's memory,
so a launch imports nothing and parses no list.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any

from cards import card, refused_card
from scene import Scene, read_scene

from vedette.core.bundle import Bundle
from vedette.qr.judging.judge import Docket, Judge, refusal
from vedette.qr.judging.lists import read_knowledge
from vedette.qr.judging.verdict import SEVERITY


class Phone:
    """Holds the judge, and the one scene that waits for its networks."""

    parse_url: Callable[[str], str]
    """Set by the host: a `URL`'s attributes as JSON, or "" for what is no URL."""

    def __init__(self, bundle: Bundle) -> None:
        self._judge = Judge(bundle.manifest, read_knowledge(bundle.read, self._parsed))
        self._waiting: tuple[Scene, Docket] | None = None

    def open(self, request: str) -> str:
        """The runs that the host must make for a picture or a typed payload."""
        scene = read_scene(json.loads(request))
        judged = [seen.sighting for seen in scene.messages if not refusal(seen.sighting.payload)]
        docket = self._judge.open(judged)
        self._waiting = scene, docket
        return json.dumps(docket.runs, default=lambda data: b64encode(data).decode())

    def close(self, outputs: str) -> str:
        """A card for each code, the worst first, given the output of each run."""
        assert self._waiting
        (scene, docket), self._waiting = self._waiting, None
        judged = zip(self._judge.close(docket, json.loads(outputs)), docket.cases, strict=True)
        cards: list[dict[str, Any]] = []
        for seen in scene.messages:
            refused = refusal(seen.sighting.payload)
            cards.append(
                refused_card(seen, refused) if refused else card(scene, seen, *next(judged))
            )
        cards.sort(key=lambda one: (-SEVERITY[one["label"]], -(one["score"] or 0)))
        return json.dumps({"cards": cards, "gaps": [gap.message for gap in scene.gaps]})

    def _parsed(self, text: str) -> Mapping[str, str]:
        if not (attributes := self.parse_url(text)):
            raise ValueError("Invalid URL")
        parts: dict[str, str] = json.loads(attributes)
        return parts
