"""Labelled sightings for the context network, through the product's own preprocessing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from vedette.qr.judging.case import prepare
from vedette.qr.judging.context.checks import examine_context
from vedette.qr.judging.context.features import ContextView
from vedette.qr.judging.knowledge import Knowledge
from vedette.qr.judging.sighting import Sighting
from vedette.training.recipes.qr.context.notices import synthetic_notices
from vedette.training.recipes.qr.lists import Lists
from vedette.training.recipes.qr.material import Material, Seen
from vedette.training.recipes.qr.posters.phrases import Manner, Phrasebook
from vedette.training.recipes.qr.posters.scenes import Cell, Scene, Stage

_LENGTHS = (50, 80, 120, 170, 240, 320, 450, 600)
_GIVEN, _NOTICES = Manner(_LENGTHS, synthetic_share=0.2), Manner(_LENGTHS, synthetic_share=0.0)
_NOTICE_SHARE = 0.55
_CELLS = {Cell.EVERYDAY: 5, Cell.URGENT: 6, Cell.BRANDS_OWN: 1, Cell.LURE: 8, Cell.STRANGER: 1}
_SHORT_SHARE = 0.12
_PADDED_SHARE = 0.1
_CHROME = ("11:41", "2026-03-08", "Inbox", "Reply", "O", "A", "0 0 0", "Sent from my phone")


@dataclass(frozen=True, slots=True)
class Example:
    """One row for the network. A truth that is not known is None."""

    view: ContextView
    lure: bool | None
    covered: bool | None


def stages_of(split: str, material: Material, lists: Lists) -> tuple[Stage, Stage]:
    """One with the given texts, and one with the synthetic notices."""
    given = Stage.of(split, material, lists, _GIVEN)
    return given, replace(given, phrases=Phrasebook(synthetic_notices(), split, _NOTICES))


def natural_scenes(stages: Sequence[Stage], count: int, random: Random) -> Iterator[Seen]:
    """Words and links as posters pair them, for thresholds: with more honest and short links."""
    while count:
        scene = _one_of(stages, random).any_scene(random)
        if not scene.phishing or random.random() < 1 / 3:
            count -= 1
            shortened = random.random() < _SHORT_SHARE and scene.cell is not Cell.BRANDS_OWN
            payload = stages[0].links.short(random) if shortened else scene.content.payload
            sighting = Sighting(payload, scene.text)
            yield Seen(sighting, scene.phishing, cell=scene.cell, lure=scene.lure)


def crossed_scenes(stages: Sequence[Stage], count: int, random: Random) -> Iterator[Seen]:
    """Words with links of either label, so that the link's own looks are not counted twice."""
    for _ in range(count):
        stage = _one_of(stages, random)
        scene = stage.scene(random.choices(list(_CELLS), list(_CELLS.values()))[0], random)
        scene = _relinked(scene, stage, random)
        text = scene.text
        if random.random() < _PADDED_SHARE:
            parts = [text, stage.scene(Cell.EVERYDAY, random).content.body[:120]]
            text = "\n".join(random.sample(parts, 2))
        sighting = Sighting(scene.content.payload, _misread(text, random))
        yield Seen(sighting, scene.phishing, lure=scene.lure)


def _one_of(stages: Sequence[Stage], random: Random) -> Stage:
    return stages[random.random() < _NOTICE_SHARE]


def _relinked(scene: Scene, stage: Stage, random: Random) -> Scene:
    if scene.cell is Cell.BRANDS_OWN:
        return scene
    address = stage.links.real(random, phishing=random.random() < 0.5)
    payload = stage.links.short(random) if random.random() < _SHORT_SHARE else address.written
    brand = scene.content.brand
    if scene.cell is not Cell.STRANGER and brand and random.random() < 0.3:
        brand = address.ownership.name.title()
    return replace(scene, content=replace(scene.content, payload=payload, brand=brand))


def _misread(text: str, random: Random) -> str:
    """Now and then, what OCR does: lost spaces, wrong letters, and scraps from around the text."""
    if random.random() < 0.15:
        text = re.sub(" ", lambda _: " " * (random.random() < 0.5), text)
    if random.random() < 0.2:
        text = "".join(random.choice("ilocer") if random.random() < 0.02 else c for c in text)
    if random.random() < 0.3:
        text = "\n".join([*random.sample(_CHROME, 2), text])
    return text


def examples_of(rows: Iterator[Seen] | Sequence[Seen], knowledge: Knowledge) -> list[Example]:
    """Those rows that give the network anything to read."""
    contexts = (
        (row, examine_context(row.sighting, prepare(row.sighting.payload, knowledge), knowledge))
        for row in rows
    )
    return [Example(c.view, row.lure, row.covered) for row, c in contexts if c and c.view]
