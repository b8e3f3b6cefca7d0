"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

import shutil
import tempfile
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import IO, Self

from vedette.bulk.tally import Tally
from vedette.cli.qr.wording import (
    HEADLINES,
    AnyReport,
    harmless,
    headline,
    input_reasons,
    shown_payload,
    shown_shares,
    shown_words,
)
from vedette.cli.report_file import CLOSING, STOPPED_EARLY, open_target, opening
from vedette.cli.text import shown_name
from vedette.qr.results import Code

_SECTIONS = {
    "BLOCK": "Do not open",
    "WARNING": "Look closer",
    "UNREADABLE": "Could not be read",
    "INCOMPLETE": "Not fully read",
    "UNVERIFIED": "Cannot be judged from the code",
    "SAFE": "No signs of phishing",
    "NO_CODE": "No code",
}


class Page:
    """Collects reports on disk, and writes them out worst first when it closes."""

    def __init__(self, path: Path) -> None:
        self._file = open_target(path)
        self._tally = Tally(HEADLINES)
        self._sections: dict[str, IO[str]] = {}

    def __enter__(self) -> Self:
        return self

    def add(self, report: AnyReport, *previews: bytes) -> None:
        """Put one input on the page."""
        word = headline(report)
        self._tally.add(word, report.status, report.level)
        if word not in self._sections:
            self._sections[word] = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 - closed on exit
        self._sections[word].write(_card(report, previews))

    def __exit__(self, error: object, *_: object) -> None:
        counts = self._tally.worst_first()
        tiles = "".join(
            f'<a class="tile {word}" href="#{word}"><b>{count:,}</b>{word}</a>'
            for word, count in counts
        )
        stopped = STOPPED_EARLY if error else ""
        total = self._tally.total
        with self._file as file:
            file.write(opening("QR report", "qr/page.css"))
            file.write(
                f"<h1>QR code report</h1><p>Vedette examined {total:,} input{'s' * (total != 1)} "
                f"on this device. Links are defanged and codes covered.{stopped}</p>"
                f"<nav>{tiles}</nav>"
            )
            for word, count in counts:
                file.write(f'<h2 id="{word}">{_SECTIONS[word]} <small>{count:,}</small></h2>')
                with self._sections[word] as section:
                    section.seek(0)
                    shutil.copyfileobj(section, file)
            file.write(CLOSING)


def _badge(word: str) -> str:
    return f'<span class="badge {word}">{word}</span>'


def _items(sentences: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f"<ul>{items}</ul>" if items else ""


def _card(report: AnyReport, previews: Sequence[bytes]) -> str:
    word = headline(report)
    own = [] if word == "NO_CODE" else [shown_name(r.message) for r in input_reasons(report)]
    codes = "".join(_code(report, code) for code in report.details.codes if isinstance(code, Code))
    pictures = "".join(
        f'<img alt="Where the codes are" src="data:image/jpeg;base64,{b64encode(p).decode()}">'
        for p in previews
    )
    digest = f'<p class="hash">SHA-256 {report.details.sha256}</p>' if report.details.sha256 else ""
    return (
        f'<article class="{word}"><div><h3>{_badge(word)} {escape(shown_name(report.input))}</h3>'
        f"{digest}{_items(own)}{codes}</div>"
        f"{f'<aside>{pictures}</aside>' if pictures else ''}</article>\n"
    )


def _code(report: AnyReport, code: Code) -> str:
    facts = {
        "Leads to": harmless(code.domain or "") if code.kind != "link" else "",
        "Holds": shown_payload(code.payload, whole=True),
        "Found in": shown_name(code.place or "") if code.place != report.input else "",
        "Beside it": shown_words(report, code),
        "Score": f"{code.score:.3f}",
        "From": shown_shares(code),
    }
    rows = "".join(f"<dt>{k}</dt><dd>{escape(value)}</dd>" for k, value in facts.items() if value)
    badge = f"{_badge(code.label)} " if len(report.details.codes) > 1 else ""
    return (
        f"<section><h4>{badge}{escape(harmless(code.summary))}</h4>"
        f"{_items([harmless(reason.message) for reason in code.reasons])}<dl>{rows}</dl></section>"
    )
