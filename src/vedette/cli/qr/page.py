"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

import tempfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import IO

from vedette.bulk.tally import Tally
from vedette.cli import markup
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
from vedette.cli.report_file import ReportPage
from vedette.cli.text import shown_name
from vedette.core.text import counted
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


class Page(ReportPage):
    """A section for each verdict. The cards wait on disk until the page closes."""

    title = "QR code report"
    sheets = ("qr/page.css",)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._tally = Tally(HEADLINES)
        self._sections: dict[str, IO[str]] = {}

    def add(self, report: AnyReport, *previews: bytes) -> None:
        """Put one input on the page."""
        word = headline(report)
        self._tally.add(word, report.status, report.level)
        if word not in self._sections:
            self._sections[word] = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 - closed on exit
        self._sections[word].write(_card(report, previews))

    def summary(self) -> str:
        inputs = counted(self._tally.total, "input")
        return f"Vedette examined {inputs} on this device. Links are defanged and codes covered."

    def content(self) -> Iterator[str]:
        counts = self._tally.worst_first()
        tiles = (f'<a class="tile {w}" href="#{w}"><b>{count:,}</b>{w}</a>' for w, count in counts)
        yield f"<nav>{''.join(tiles)}</nav>"
        for word, count in counts:
            yield f'<h2 id="{word}">{_SECTIONS[word]} <small>{count:,}</small></h2>'
            with self._sections[word] as section:
                section.seek(0)
                yield from section


def _badge(word: str) -> str:
    return markup.badge(word, word)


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
        f"{digest}{markup.items(own)}{codes}</div>"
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
    reasons = markup.items(harmless(reason.message) for reason in code.reasons)
    badge = f"{_badge(code.label)} " if len(report.details.codes) > 1 else ""
    return (
        f"<section><h4>{badge}{escape(harmless(code.summary))}</h4>"
        f"{reasons}{markup.facts(facts)}</section>"
    )
