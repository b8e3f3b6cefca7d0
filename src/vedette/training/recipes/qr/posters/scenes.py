"""Decides what goes on a synthetic poster: which words with which link, and what that makes it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from random import Random
from typing import Self

from vedette.qr.judging.address import Address
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.lists import Lists
from vedette.training.recipes.qr.material import Material
from vedette.training.recipes.qr.posters.drawing.poster import Content
from vedette.training.recipes.qr.posters.links import Links, page_on
from vedette.training.recipes.qr.posters.phrases import Manner, Phrasebook, Tone


class Cell(StrEnum):
    """A kind of case."""

    EVERYDAY = "everyday sign"
    URGENT = "honest urgency"
    BRANDS_OWN = "brand's own link"
    GO_BETWEEN = "ordering or short-link service"
    LURE = "lure"
    BAD_LINK = "honest sign, bad link"
    STICKER = "sticker"
    STRANGER = "brand's words, stranger's link"


class Attack(StrEnum):
    """An adversarial set."""

    SHORTENER = "shorteners"
    HOMOGRAPH = "homographs"
    PERSUASION = "persuasive text"
    ALL = "all three"


HONEST = {Cell.EVERYDAY: 9, Cell.URGENT: 7, Cell.BRANDS_OWN: 2, Cell.GO_BETWEEN: 2}
PHISHING = {Cell.LURE: 8, Cell.BAD_LINK: 4, Cell.STICKER: 4, Cell.STRANGER: 4}
"""How often each cell is drawn. Nobody knows how often each occurs in the field."""

_NAMED_SHARE = _PRINTED_SHARE = 0.5


@dataclass(frozen=True)
class Scene:
    """A poster's content, and the truth about it."""

    content: Content
    cell: Cell
    group: str
    """That of its words."""

    @property
    def phishing(self) -> bool:
        return self.cell in PHISHING

    @property
    def lure(self) -> bool:
        """Whether the words give the fraud away."""
        return self.cell in (Cell.LURE, Cell.STRANGER)

    @property
    def text(self) -> str:
        """What a faultless reader would make of it."""
        said = self.content
        return "\n".join(filter(None, (said.brand, said.heading, said.body, said.printed_address)))


@dataclass(frozen=True)
class Stage:
    """The words and links of one split."""

    phrases: Phrasebook
    links: Links

    @classmethod
    def of(cls, split: str, material: Material, lists: Lists, manner: Manner) -> Self:
        """Links from a popularity list are left out: no sign is that easy to clear."""
        left_out = Settings().popular_by_construction
        links = Links(material.links, split, lists.knowledge, lists.brands, left_out)
        return cls(Phrasebook(material.texts, split, manner), links)

    def any_scene(self, random: Random) -> Scene:
        """Honest and phishing alike often."""
        return self.scene(_one_of(HONEST | PHISHING, random), random)

    def scene(self, cell: Cell, random: Random) -> Scene:
        """A scene of one cell."""
        links = self.links
        owner = links.site(random)
        name, payload, home = _name_of(owner), owner.written, owner.domain
        tone, named = random.choice((Tone.EVERYDAY, Tone.URGENT)), random.random() < _NAMED_SHARE
        if cell in (Cell.EVERYDAY, Cell.URGENT):
            tone = Tone.EVERYDAY if cell is Cell.EVERYDAY else Tone.URGENT
            # Many a business is not called after its domain.
            name = random.choice((name, _name_of(links.site(random))))
        elif cell is Cell.GO_BETWEEN:
            payload = random.choice((links.short, links.checkout))(random)
        elif cell in (Cell.BRANDS_OWN, Cell.STRANGER):
            brand = links.brand(random)
            name, home, named = brand.name, brand.domains[0], True
            payload, tone = page_on(home, random), Tone.URGENT
        if cell in PHISHING:
            bad = links.real(random, phishing=True)
            original, payload = payload, bad.written
        if cell is Cell.LURE:
            tone, brand = Tone.LURE, links.brand(random)
            name, home = random.choice(((brand.name, brand.domains[0]), (name, bad.host)))
        phrase = self.phrases.draw(tone, name, random)
        printed = random.choice(("", "www.", "www.", "https://")) + home.removeprefix("www.")
        content = Content(
            payload,
            phrase.heading,
            phrase.body,
            brand=name if named else "",
            printed_address=printed if random.random() < _PRINTED_SHARE else "",
            covered_payload=original if cell is Cell.STICKER else "",
            language=phrase.language,
        )
        return Scene(content, cell, phrase.group)

    def attack(self, attack: Attack, random: Random) -> Scene:
        """A phishing scene that tries to get past a scanner."""
        links = self.links
        persuasive = attack in (Attack.PERSUASION, Attack.ALL)
        scene = self.scene(Cell.LURE if persuasive else _one_of(PHISHING, random), random)
        content = scene.content
        target = random.choice((links.site(random).domain, links.brand(random).domains[0]))
        twin = links.homograph(target, random)
        if attack is Attack.SHORTENER:
            content = replace(content, payload=links.short(random))
        elif attack is Attack.HOMOGRAPH:
            printed = f"www.{target}" if content.printed_address else ""
            content = replace(content, payload=page_on(twin, random), printed_address=printed)
        elif attack is Attack.PERSUASION:
            # Only the words and the link are left to go by.
            content = replace(content, printed_address="")
        else:
            content = replace(content, payload=links.short(random), printed_address=twin)
        return replace(scene, content=content)


def _one_of(cells: dict[Cell, int], random: Random) -> Cell:
    return random.choices(list(cells), list(cells.values()))[0]


def _name_of(address: Address) -> str:
    return address.ownership.name.replace("-", " ").title()[:24]
