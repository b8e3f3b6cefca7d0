"""What a synthetic poster says: real texts cut to size, and synthetic wording."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from vedette.qr.judging.context.pressure import demands_of
from vedette.qr.judging.context.words import plain_words
from vedette.training.recipes.qr.texts import LabelledText

SYNTHETIC = "synthetic wording"

_SPLITS = ("train",) * 3 + ("test", "train", "val", "train", "test", "train", "val")
_LONGEST_HEADING = 70
_CALL_SHARE = 0.5
_ONE_SIDED_WEIGHT = 0.3


class Tone(StrEnum):
    """What kind of words they are. The values name the files of synthetic wording."""

    EVERYDAY = "everyday"
    URGENT = "urgent"
    """Honest, though they press or mention sign-in or payment."""
    LURE = "lures"


class Manner(NamedTuple):
    """How words are drawn. The defaults suit a poster."""

    lengths: tuple[int, ...] = (60, 90, 130, 180, 240, 320)
    synthetic_share: float = 0.4
    """How often they come from this package's wording and not from the given texts."""


class Phrase(NamedTuple):
    """The words of one poster."""

    heading: str
    body: str
    language: str
    source: str
    group: str


@cache
def _wording(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"wording/{name}.toml").read_text("utf-8"))


def scenario_split(number: int) -> str:
    """The split of a file's scenario, in all its languages."""
    return _SPLITS[number % len(_SPLITS)]


def synthetic_texts(tone: Tone, split: str) -> Iterator[LabelledText]:
    """With their placeholders."""
    for number, (scenario, languages) in enumerate(_wording(tone).items()):
        if scenario_split(number) == split:
            for language, words in languages.items():
                text, group = words.replace("|", "\n"), f"{tone} {scenario}"
                yield LabelledText(text, tone is Tone.LURE, "", split, SYNTHETIC, group, language)


def tone_of(text: LabelledText) -> Tone:
    """An honest text is urgent if it mentions a code, signing in or paying, or if it presses."""
    if text.phishing:
        return Tone.LURE
    pressing = any(demands_of(plain_words(text.text))) or "QR" in text.text
    return Tone.URGENT if pressing else Tone.EVERYDAY


class Phrasebook:
    """Draws the words of one split, so that length, language and "QR" tell little of the label."""

    def __init__(self, texts: Iterable[LabelledText], split: str, manner: Manner) -> None:
        self._manner = manner
        self._synthetic = {tone: list(synthetic_texts(tone, split)) for tone in Tone}
        self._alike: dict[tuple[Tone, str, str], list[LabelledText]] = defaultdict(list)
        for text in texts:
            if text.split == split:
                self._alike[tone_of(text), text.source, text.language].append(text)
        lured = {language for tone, _, language in self._alike if tone is Tone.LURE}
        self._kinds = {tone: [key for key in self._alike if key[0] is tone] for tone in Tone}
        # By the root of their size, so that no one source or language stands for its label.
        self._weights = {
            tone: list(
                accumulate(
                    len(self._alike[key]) ** 0.5 * (1 if key[2] in lured else _ONE_SIDED_WEIGHT)
                    for key in kinds
                )
            )
            for tone, kinds in self._kinds.items()
        }

    def draw(self, tone: Tone, brand: str, random: Random) -> Phrase:
        """`brand` goes where synthetic wording names one."""
        if not self._kinds[tone] or random.random() < self._manner.synthetic_share:
            first = random.choice(self._synthetic[tone])
            text = _filled(first.text, brand, random)
        else:
            key = random.choices(self._kinds[tone], cum_weights=self._weights[tone])[0]
            first, length = random.choice(self._alike[key]), random.choice(self._manner.lengths)
            text = first.text
            # Honest texts are far shorter than lures, so several make up the same length.
            for more in random.choices(self._alike[key], k=3):
                if len(text) < length * 0.7 and more.text not in text:
                    text += "\n" + more.text
            text = cropped(text, length)
        heading, _, body = text.partition("\n")
        if len(heading) > _LONGEST_HEADING:
            heading, body = "", text
        if random.random() < _CALL_SHARE and (calls := _wording("calls").get(first.language)):
            body = f"{body}\n{random.choice(calls)}".strip()
        return Phrase(heading, body, first.language or "en", first.source, first.group)


def cropped(text: str, length: int) -> str:
    """The start of `text`, ending after a word where it has spaces."""
    if len(text) <= length:
        return text
    end = max(text.rfind(" ", 0, length), text.rfind("\n", 0, length))
    return text[: end if end > length // 2 else length]


def _filled(text: str, brand: str, random: Random) -> str:
    amount = f"{random.randint(1, 240)}.{random.choice(('00', '50', '99'))}"
    day, month = random.randint(1, 28), random.randint(1, 12)
    return text.format(
        brand=brand,
        number=random.randint(10, 10 ** random.randint(2, 6)),
        amount=random.choice(("€{}", "${}", "£{}", "{} EUR")).format(amount),
        date=random.choice(("{0}.{1}.2027", "{0:02}/{1:02}", "2027-{1:02}-{0:02}")).format(
            day, month
        ),
    )
