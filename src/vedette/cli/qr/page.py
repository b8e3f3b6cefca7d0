"""The HTML report: one file that loads nothing, runs nothing and links nowhere."""

import shutil
import tempfile
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import IO, Self

from vedette.cli.qr.wording import (
    AnyReport,
    Tally,
    harmless,
    headline,
    input_reasons,
    shown_payload,
    shown_shares,
    shown_words,
)
from vedette.cli.text import shown_name
from vedette.core.errors import VedetteError
from vedette.qr.results import Code

_OPENING = "<!doctype html>\n<!-- Vedette report -->"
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
        try:
            # `--html mail/*.eml` must not cost the first of those files.
            if path.is_file() and path.stat().st_size and not _is_report(path):
                raise VedetteError(
                    f"{path} exists and is not a Vedette report; choose another name."
                )
            self._file = path.open("w", encoding="utf-8")
        except OSError as error:
            raise VedetteError(f"Cannot write {path}: {error.strerror}.") from error
        self._tally = Tally()
        self._sections: dict[str, IO[str]] = {}

    def __enter__(self) -> Self:
        return self

    def add(self, report: AnyReport, previews: Sequence[bytes]) -> None:
        """Put one input on the page."""
        word = headline(report)
        self._tally.add(report)
        if word not in self._sections:
            self._sections[word] = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 - closed on exit
        self._sections[word].write(_card(report, previews))

    def __exit__(self, error: object, *_: object) -> None:
        counts = self._tally.worst_first()
        tiles = "".join(
            f'<a class="tile {word}" href="#{word}"><b>{count:,}</b>{word}</a>'
            for word, count in counts
        )
        stopped = " The scan was stopped early, so some inputs are missing." if error else ""
        style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
        total = self._tally.total
        with self._file as file:
            file.write(
                f'{_OPENING}\n<html lang="en"><head><meta charset="utf-8">'
                '<meta http-equiv="Content-Security-Policy" '
                "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
                '<meta name="viewport" content="width=device-width, initial-scale=1">'
                f"<title>Vedette QR report</title><style>{style}</style></head><body><main>"
                f"<h1>QR code report</h1><p>Vedette examined {total:,} input{'s' * (total != 1)} "
                f"on this device. Links are defanged and codes covered.{stopped}</p>"
                f"<nav>{tiles}</nav>"
            )
            for word, count in counts:
                file.write(f'<h2 id="{word}">{_SECTIONS[word]} <small>{count:,}</small></h2>')
                with self._sections[word] as section:
                    section.seek(0)
                    shutil.copyfileobj(section, file)
            file.write("</main></body></html>\n")


def _is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(_OPENING)) == _OPENING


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
