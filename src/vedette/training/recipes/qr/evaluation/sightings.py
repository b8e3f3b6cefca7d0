"""Sets of links in their context: texts with a link, and pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vedette.qr.judging.sighting import Sighting
from vedette.training.evaluation.outcomes import Answers, Outcomes
from vedette.training.recipes.qr.evaluation.links import WORDS
from vedette.training.recipes.qr.evaluation.models import Model
from vedette.training.recipes.qr.pictures import SYNTHETIC, Seen
from vedette.training.recipes.qr.texts import LabelledText


def text_outcomes(texts: Sequence[LabelledText], model: Model, title: str) -> Outcomes:
    """Each text as if a code in it held its link."""
    seen = [
        Seen(Sighting(text.url, text.as_sent), text.phishing, source=text.source, group=text.group)
        for text in texts
    ]
    return sighting_outcomes(seen, model, title)


def picture_outcomes(seen: Sequence[Seen], model: Model, title: str) -> list[Outcomes]:
    """One set of all real pictures, and one for each synthetic source."""
    sets = defaultdict(list)
    for row in seen:
        sets[f"{title}: {row.source}" if row.source.startswith(SYNTHETIC) else title].append(row)
    return [sighting_outcomes(rows, model, name) for name, rows in sets.items()]


def sighting_outcomes(seen: Sequence[Seen], model: Model, title: str) -> Outcomes:
    """With the ablation by input. The codes of one picture are one row, as in `scan`."""
    together = defaultdict(list)
    for number, row in enumerate(seen):
        together[row.picture or number].append(number)
    rows = [seen[numbers[0]] for numbers in together.values()]

    def answers(withheld: frozenset[str]) -> Answers:
        each = model.answers(seen, withheld)
        worst = [numbers[each.scores[numbers].argmax()] for numbers in together.values()]
        return Answers(each.scores[worst], each.levels[worst])

    pictured = any(row.picture for row in rows)
    # A link's reputation is known whenever the link is.
    ablations = {"link alone": frozenset({"words", "picture"})} | {
        f"without {name}": frozenset({name})
        for name in model.optional
        if pictured or name not in ("words", "picture")
    }
    return Outcomes(
        title,
        synthetic=rows[0].source.startswith(SYNTHETIC),
        truth=np.array([row.phishing for row in rows]),
        answers=answers(frozenset()),
        groups=[row.group for row in rows],
        slices=dict(_slices(rows)),
        ablations={name: answers(withheld) for name, withheld in ablations.items()},
        words=WORDS,
    )


def _slices(rows: Sequence[Seen]) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    cells, sources = np.array([r.cell for r in rows]), np.array([r.source for r in rows])
    for prefix, column in (("", cells), ("source ", sources)):
        if len(names := np.unique(column)) > 1:
            yield from ((f"{prefix}{name}", column == name) for name in names if name)
