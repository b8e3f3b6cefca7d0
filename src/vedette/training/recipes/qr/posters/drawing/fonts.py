"""Choose among the installed fonts by the letters that they have."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageFont

_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
_BUILT_IN = "built-in"
_FAMILIES = {
    "sans": f"{_BUILT_IN} DejaVuSans DejaVuSansCondensed LiberationSans LiberationSansNarrow"
    " NotoSans NotoSansDisplay",
    "serif": "DejaVuSerif DejaVuSerifCondensed LiberationSerif NotoSerif NotoSerifDisplay",
    "mono": "DejaVuSansMono LiberationMono",
}
_SCRIPTS = (
    "CJK Arabic Hebrew Thai Devanagari Bengali Tamil Telugu Gujarati Gurmukhi Kannada Malayalam"
    " Oriya Sinhala Khmer Lao Myanmar Ethiopic Georgian Armenian"
).split()
_CJK_FACES = {"ja": 0, "ko": 1, "zh": 2}
"""Where each language's letter shapes are in a Noto CJK collection."""
_UNASSIGNED = "\U0010ffff"


@dataclass(frozen=True)
class Typeface:
    """A wish for a font, met as far as the text's script allows."""

    family: str
    choice: int
    bold: bool = False
    language: str = "en"

    def runs(self, text: str) -> list[tuple[str, str]]:
        """The text as pieces with a font file each, leaving out what no font has."""
        files, letters = _preferred(self.family, self.choice, self.bold), sorted(set(text))
        for file in files:
            if all(_has(file, letter) for letter in letters):
                return [(text, file)]
        pieces = groupby(text, lambda letter: _first_with(files, letter))
        return [("".join(piece), file) for file, piece in pieces if file]

    def font(self, file: str, size: int) -> ImageFont.FreeTypeFont:
        face = _CJK_FACES.get(self.language[:2], _CJK_FACES["zh"]) if "CJK" in file else 0
        return _load(file, size, face)


def can_draw(text: str) -> bool:
    """Whether the installed fonts have all its letters. Missing symbols are just left out."""
    files = _preferred("sans", 0, False)
    letters = (letter for letter in set(text) if unicodedata.category(letter)[0] in "LN")
    return all(_first_with(files, letter) for letter in letters)


@cache
def _installed() -> dict[str, str]:
    paths = sorted(path for folder in _FOLDERS for path in Path(folder).rglob("*.tt[fc]"))
    return {_BUILT_IN: _BUILT_IN} | {path.stem: str(path) for path in paths}


@cache
def _files(families: str, bold: bool) -> tuple[str, ...]:
    endings, installed = ("-Bold", "") if bold else ("-Regular", ""), _installed()
    options = ([family + ending for ending in endings] for family in families.split())
    names = (next(filter(installed.__contains__, option), None) for option in options)
    return tuple(installed[name] for name in names if name)


@cache
def _preferred(family: str, choice: int, bold: bool) -> tuple[str, ...]:
    own = _files(_FAMILIES[family], bold)
    first = choice % max(len(own), 1)
    others = _files(" ".join([_FAMILIES["sans"], *("NotoSans" + s for s in _SCRIPTS)]), bold)
    return tuple(dict.fromkeys(own[first:] + own[:first] + others))


def _first_with(files: tuple[str, ...], letter: str) -> str:
    return next((file for file in files if _has(file, letter)), "")


@cache
def _has(file: str, letter: str) -> bool:
    # Pillow cannot list a font's letters, but it draws every missing one as the same sign.
    return letter == " " or _shape(file, letter) != _shape(file, _UNASSIGNED)


@lru_cache(maxsize=256)
def _shape(file: str, letter: str) -> tuple[float, bytes]:
    font = _unshaped(file)
    return font.getlength(letter), bytes(font.getmask(letter))


@cache
def _unshaped(file: str) -> ImageFont.FreeTypeFont:
    # Shaping puts a dotted circle under a lone vowel sign, even one that the font lacks.
    if file == _BUILT_IN:
        return _load(file, 16, 0)
    return ImageFont.truetype(file, 16, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=768)
def _load(file: str, size: int, face: int) -> ImageFont.FreeTypeFont:
    if file != _BUILT_IN:
        return ImageFont.truetype(file, size, index=face)
    font = ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font
