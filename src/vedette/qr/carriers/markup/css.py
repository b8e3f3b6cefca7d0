"""The little of CSS that decides where a box lies and what colour it has."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from PIL import ImageColor
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from vedette.qr.carriers.drawn.mosaic import Colour
from vedette.qr.carriers.scope import Budget

Style = Mapping[str, str]

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_AT_RULE = re.compile(r"(?<![^\s;}])@[^{};]*+(?:;|\{(?>[^{}]++|\{[^{}]*+\})*+\}?)?")
_DECLARATION = re.compile(r"(?<![\w-])([\w-]++)\s*+:((?>[^;(]++|\([^)]*+\)?)*+)")
_VARIABLE = re.compile(r"(--[\w-]{1,60}+)\s?:\s?([^;{}<>&\"']{1,40}+)(?=[;}\"'])")
_VARIABLE_USE = re.compile(r"var\(\s?(--[\w-]{1,60}+)\s?(?:,([^()<>]{1,40}+))?\)")
_URL = re.compile(r"""url\(\s*+(?:"([^"]*+)|'([^']*+)|([^)]*+))""", re.IGNORECASE)
_LENGTH = re.compile(r"(-?\d{0,7}\.?\d{1,20})\s*(px|pt|r?em|mm|cm|in|)(?:\s|$)")
_PIXELS_PER = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "mm": 3.78, "cm": 37.8, "in": 96}
_COLOUR = re.compile(r"(rgb|hsl)a?\(([^()]*+)\)|#?\w++")
_NUMBER = re.compile(r"\d*\.?\d+%?")
_HINTS = {"bgcolor": "background", "color": "color", "width": "width", "height": "height"}
_ALIASES = {"background-color": "background", "min-width": "width", "min-height": "height"}


class Cascade:
    """The style of each element of one document."""

    def __init__(self, tree: LexborHTMLParser, budget: Budget) -> None:
        self._matched: dict[int, dict[str, str]] = defaultdict(dict)
        sheet = without_at_rules("".join(node.text() for node in tree.tags("style")))
        blocks = (block.partition("{") for block in sheet.split("}"))
        rules = [
            (one, body) for selectors, _, body in blocks for one in selectors.split(",") if body
        ]
        for selector, body in sorted(rules, key=lambda rule: _specificity(rule[0])):
            budget.spend()
            try:
                nodes = tree.css(selector.strip())
            except SelectolaxError:
                continue  # A browser drops a rule that it cannot parse, too.
            declared = _declarations(body)
            for node in nodes:
                self._matched[node.mem_id].update(declared)

    def style(self, node: LexborNode) -> Style:
        """Attributes, overridden by the style sheets, overridden by the element's own style."""
        attributes = node.attributes
        style = {name: value for hint, name in _HINTS.items() if (value := attributes.get(hint))}
        style.update(self._matched.get(node.mem_id, ()))
        style.update(own_style(node))
        return style


def with_variables(markup: str) -> str:
    """Markup with each `var(--name)` replaced by the last short value that the name was given."""
    if "var(" not in markup:
        return markup
    values: dict[str, str] = dict(_VARIABLE.findall(markup))
    return _VARIABLE_USE.sub(lambda use: values.get(use[1]) or use[2] or use[0], markup)


def without_at_rules(sheet: str) -> str:
    """A style sheet without comments, fonts, imports and the rules for particular screens."""
    return _AT_RULE.sub("", _COMMENT.sub("", sheet))


def own_style(node: LexborNode) -> Style:
    """What an element's `style` attribute says."""
    return _declarations(node.attrs.get("style") or "")


def urls(css: str) -> list[str]:
    """Every address in a piece of CSS."""
    return ["".join(groups).strip() for groups in _URL.findall(css)]


def length(value: str | None) -> float | None:
    """A length in CSS pixels; None if there is none, or it is relative to something else."""
    match = _LENGTH.match(value.strip().lower()) if value else None
    return float(match[1]) * _PIXELS_PER[match[2]] if match else None


def colour(value: str | None) -> Colour | None:
    """The first colour in a value; None if it has none, or a nearly transparent one."""
    return _colour(_URL.sub("", value)[:100].lower()) if value else None


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    for match in _COLOUR.finditer(value):
        name = match[0]
        if match[1]:
            numbers = _NUMBER.findall(match[2])
            alpha = "".join(numbers[3:4]) or "1"
            name = f"{match[1]}({','.join(re.sub(r'[.][0-9]+', '', n) for n in numbers[:3])})"
            if float(alpha.rstrip("%")) < (20 if "%" in alpha else 0.2):
                return None
        # Old HTML leaves out the number sign.
        for spelling in (name, f"#{name}"):
            try:
                grey, opacity = ImageColor.getcolor(spelling, "LA")  # type: ignore[misc]  # Mode LA gives a pair.
            except ValueError:
                continue
            return min(grey, 255) if opacity > 50 else None
    return None


def _declarations(body: str) -> Style:
    pairs = _DECLARATION.findall(_COMMENT.sub("", body))
    return {
        _ALIASES.get(name.lower(), name.lower()): value.replace("!important", "").strip()
        for name, value in pairs
    }


def _specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), sum(map(selector.count, ".[:")), len(selector.split())
