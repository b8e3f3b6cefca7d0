"""The pieces that HTML reports are made of. Text goes in, and markup comes out."""

from collections.abc import Iterable, Mapping
from html import escape

from vedette.core.report import Level
from vedette.core.text import printable


def text(words: str) -> str:
    """Anyone's words, which can only show."""
    return escape(printable(words))


def badge(word: str, tone: str) -> str:
    """A verdict, in the colour of the class `tone`."""
    return f'<span class="badge {tone}">{text(word)}</span>'


def items(sentences: Iterable[str]) -> str:
    """A list, or nothing."""
    rows = "".join(f"<li>{text(sentence)}</li>" for sentence in sentences)
    return rows and f"<ul>{rows}</ul>"


def facts(values: Mapping[str, str]) -> str:
    """Values by their titles, without the empty ones."""
    rows = "".join(f"<dt>{text(k)}</dt><dd>{text(v)}</dd>" for k, v in values.items() if v)
    return rows and f"<dl>{rows}</dl>"


def card(word: str, level: Level, name: str, extent: str, *markup: str) -> str:
    """One input, as `cards.css` lays it out."""
    return (
        f'<article class="{level}"><h2>{badge(word, level)} {text(name)} '
        f"<small>{text(extent)}</small></h2>{''.join(markup)}</article>\n"
    )


def chart(caption: str, width: float, start: str, end: str, *markup: str) -> str:
    """Paths that are 100 high, over a stretch of time."""
    return (
        f'<figure><figcaption>{text(caption)}</figcaption><svg role="img" '
        f'aria-label="{text(caption)}" viewBox="0 0 {width} 100" preserveAspectRatio="none">'
        f"{''.join(markup)}</svg>"
        f"<div><span>{text(start)}</span><span>{text(end)}</span></div></figure>"
    )
