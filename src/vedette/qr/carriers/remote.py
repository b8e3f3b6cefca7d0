"""Says so when a carrier speaks of a code that only loading or running something would show."""

# ruff: noqa: RUF001 - The words are in many scripts on purpose.
import re
import unicodedata
from collections.abc import Iterable, Iterator

from vedette.qr.carriers.parts import Gap, spell_out
from vedette.qr.carriers.scope import Scope

# Words are matched from their start, in lower case.
_QR = ("qr", "q.r", "二维码", "二維碼", "二次元", "큐알", "كيو آر", "क्यूआर", "คิวอาร์")
_CODE = (
    *("code", "barcode", "código", "codigo", "codice", "codul", "kod", "kód", "kood", "mã"),
    *("код", "κωδικ", "码", "碼", "コード", "코드", "رمز", "كود", "کد", "קוד", "कोड", "รหัส"),
)
_SCAN = (
    r"\b(?:ein|ab|ge|ze|za|na|o)?(?:s[ck]an(?!da|di|ner\b|ned\b)|sken)|\besc[aá]n[eé]|\bflashe|\binquadr"
    r"|\baponte\b|\bszkenn|\btara(?:t|y[ıa])|\bokut|pindai|\bimbas|\bquét|скан|σαρ[ώω]σ|σκαν"
    r"|扫|掃|スキャン|読み取|스캔|مسح|اسکن|סרוק|סרק|स्कैन|สแกน"
)
_POINTER = (
    r"\b(?:below|above|attached|following|use|using|via|with|[ck][aá]m[ae]ra|phone|smartphone|unten"
    r"|folgenden?|ci-dessous|abaixo|leia|abajo|siguiente|sotto|onderstaande|ниже)\b|下|아래"
)
_SCAN_WORD, _SCAN_OR_POINTER = re.compile(_SCAN), re.compile(f"{_SCAN}|{_POINTER}")
# In English, "scan" after "code" is a noun: code scanning, a code for an MRI scan.
_SCAN_VERB_LAST = re.compile(rf"(?!scan(?:s|ning)?\b)(?:{_SCAN})")
_POINT_A_CAMERA = re.compile(
    r"\b(?:point|aim|hold)\b.{0,30}camera (?:at|over|up to)\b|\bscan\b.{0,60}\bcamera"
)
_QR_IN_ADDRESS = re.compile(r"qr[-_ ]?code|qrserver|cht=qr|(?:^|[/ ])qr(?:[./?]|\s*$)")
_INSIDE_A_WORD = re.compile("(?<=[a-z0-9])[a-z]|qr(?!cod|kod)[a-z0-9]")
_NEAR_CHARACTERS = 70


def asks_to_scan(text: str) -> bool:
    """Whether a text, in any of the common languages, tells its reader to scan a code."""
    text = unicodedata.normalize("NFKC", text).lower()
    return (
        _stand_together(_QR, _SCAN_OR_POINTER, _SCAN_OR_POINTER, text)
        or _stand_together(_CODE, _SCAN_WORD, _SCAN_VERB_LAST, text)
        or ("camera" in text and _POINT_A_CAMERA.search(text) is not None)
    )


def _stand_together(
    nouns: Iterable[str], before: re.Pattern[str], after: re.Pattern[str], text: str
) -> bool:
    # Searching for each noun as a plain string is many times faster than one pattern of them all.
    starts = (
        at.start() for noun in nouns if noun in text for at in re.finditer(re.escape(noun), text)
    )
    return any(
        before.search(text, max(0, start - _NEAR_CHARACTERS), start)
        or after.search(text, start, start + _NEAR_CHARACTERS)
        for start in starts
        if not _INSIDE_A_WORD.match(text, start)
    )


def unloaded_pictures(labels: Iterable[str], scope: Scope, *, shows_own: bool) -> Iterator[Gap]:
    """A gap if a missing picture, known by its address and label, is likely to be a code.

    Only where the carrier `shows_own` pictures too can a code that is found be the one asked for.
    """
    named_qr = any(
        _QR_IN_ADDRESS.search(label) for label in map(str.lower, labels) if "qr" in label
    )
    if named_qr or asks_to_scan(spell_out(scope.words)):
        yield scope.gap(
            "input.remote_images",
            "The reader is asked to scan a code, but pictures that could show it are remote, and "
            "Vedette loads nothing; scan a screenshot.",
            unless_code_found=shows_own and not named_qr,
        )


def unrun_scripts(scope: Scope, *, has_canvas: bool = False) -> Iterator[Gap]:
    """A gap if a page with scripts asks for a scan, or has a canvas for them to draw on."""
    if has_canvas or asks_to_scan(spell_out(scope.words)):
        yield scope.gap(
            "input.scripted",
            "A script may draw a code here, and Vedette runs none; scan a screenshot.",
            unless_code_found=True,
        )
