"""The QR detector's routes, as a worker runs them."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING, Any

from vedette import qr
from vedette.core.inputs import Input
from vedette.qr.judging.secrets import has_secret, mask_secrets
from vedette.server.qr_requests import QrCheck
from vedette.server.settings import Scanning
from vedette.server.shown import Shown, shown_report, shown_text

if TYPE_CHECKING:
    from vedette.qr.album import Album, Leaf
    from vedette.qr.reading.found import Corners

_PICTURE_SIDE = 1400
_MOST_PICTURES = 12
_MOST_NAME_CHARACTERS = 300
_TRIAL_LINK = "https://example.org/"


def load_scanner(scanning: Scanning) -> qr.Scanner:
    """A scanner with every model loaded, so that the first request does not wait for them."""
    scanner = qr.Scanner(
        scanning.models.get("qr"),
        limits=scanning.limits,
        passwords=scanning.passwords,
        cache=scanning.cache,
    )
    # Asking for the pictures keeps the cache from answering in the models' place.
    scanner.scan(_trial_poster(), on_picture=lambda *_: None)
    return scanner


def load_checker(scanning: Scanning) -> qr.Checker:
    """A checker with every model loaded."""
    checker = qr.Checker(scanning.models.get("qr"))
    checker.check(_TRIAL_LINK, "Scan to read more")
    return checker


def check(checker: qr.Checker, _: Input, asked: QrCheck) -> qr.ScanReport:
    """Judge one payload."""
    return checker.check(asked.payload, asked.text or "", asked.known())


def show_check(checker: qr.Checker, item: Input, asked: QrCheck) -> Shown:
    """Judge one payload for the web page."""
    report = check(checker, item, asked)
    name = shown_text(mask_secrets(report.input)[:_MOST_NAME_CHARACTERS])
    return _shown(report) | {"input": name if report.details.codes else item.name}


def show_scan(scanner: qr.Scanner, item: Input, _: object) -> Shown:
    """Judge a file for the web page, which also gets the pictures that hold its codes."""
    from vedette.qr.album import Album

    album = Album(max_side=_PICTURE_SIDE, quality=85, most=_MOST_PICTURES)
    report = scanner.scan(item, on_picture=album.add_on_page)
    return _shown(report) | _pictures(album, report)


def _shown(report: qr.ScanReport) -> Shown:
    shown, codes = shown_report(report), report.details.codes
    # The words on a Wi-Fi sign often spell out the password in its code.
    withheld = any(has_secret(code.payload) for code in codes)
    for code, fields in zip(codes, shown["details"]["codes"], strict=True):
        fields["payload"] = shown_text(mask_secrets(code.payload))
        fields["text"] = "" if withheld else shown_text(" ".join(mask_secrets(code.text).split()))
    return shown


def _pictures(album: Album, report: qr.ScanReport) -> Shown:
    codes = report.details.codes
    if any(has_secret(text) for code in codes for text in (code.payload, code.text)):
        return {"pictures_note": "The picture is not shown, because it holds a secret."}
    note = f"Only the first {_MOST_PICTURES} pictures are shown." if album.overflowed else None
    return {"pictures": [_picture(leaf, codes) for leaf in album], "pictures_note": note}


def _picture(leaf: Leaf, codes: tuple[qr.Code, ...]) -> dict[str, Any]:
    numbers = {id(code): number for number, code in enumerate(codes)}
    marks: list[tuple[int | None, Corners]] = [(None, corners) for corners in leaf.found.unread]
    marks += [(numbers.get(id(leaf.code_of(s, codes))), s.corners) for s in leaf.found.codes]
    return {
        "source": f"data:image/jpeg;base64,{b64encode(leaf.jpeg).decode()}",
        "size": leaf.size,
        "place": shown_text(" > ".join(leaf.place)),
        "marks": [{"code": number, "corners": corners} for number, corners in marks],
    }


def _trial_poster() -> bytes:
    import zxingcpp
    from PIL import Image, ImageDraw

    from vedette.qr.album import jpeg

    code = zxingcpp.create_barcode(_TRIAL_LINK, zxingcpp.BarcodeFormat.QRCode).to_image(scale=4)
    poster = Image.new("L", (320, 240), "white")
    poster.paste(Image.fromarray(code), (90, 80))
    ImageDraw.Draw(poster).text((50, 30), "Scan to read more", fill="black", font_size=26)
    return jpeg(poster, quality=90)
