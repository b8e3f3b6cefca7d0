"""Says so when a carrier speaks of a code that only loading or running something would show."""

# ruff: noqa: RUF001 - The words are in many scripts on purpose.
import re
import unicodedata
from collections.abc import Iterable, Iterator

from vedette.qr.carriers.parts import Gap, spell_out
from vedette.qr.carriers.scope import Scope

_QR = (
    r"(?<![a-z0-9])q\.?r(?:code|kod|(?![a-z0-9]))"
    r"|二维码|二維碼|二次元コード|큐알|كيو ?آر|क्यूआर|คิวอาร์"
)
_CODE = (
    rf"{_QR}|\b(?:bar|streck|strek)?(?:code|c[oó]digo|codice|codul|k[oó]+d)|\bmã\b|код|κωδικ|码|碼|コード|코드"
    r"|رمز|كود|کد|קוד|कोड|รหัส"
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
_CODE_WORD, _QR_WORD, _SCAN_WORD, _POINTER_WORD = map(re.compile, (_CODE, _QR, _SCAN, _POINTER))
_QR_IN_ADDRESS = re.compile(
    r"qr[-_ ]?code|qrserver|cht=qr|(?:^|[/ ])qr(?:[./?]|\s*$)", re.IGNORECASE
)
_NEAR_CHARACTERS = 60


def asks_to_scan(text: str) -> bool:
    """Whether a text, in any of some thirty languages, tells its reader to scan a code."""
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for code in _CODE_WORD.finditer(text):
        near = max(0, code.start() - _NEAR_CHARACTERS), code.end() + _NEAR_CHARACTERS
        if _SCAN_WORD.search(text, *near):
            return True
        if _QR_WORD.match(text, code.start()) and _POINTER_WORD.search(text, *near):
            return True
    return False


def unloaded_pictures(labels: Iterable[str], text: str, scope: Scope) -> Iterator[Gap]:
    """A gap if a missing picture, known by its address and label, is likely to be a code."""
    if any(map(_QR_IN_ADDRESS.search, labels)) or _is_asked(text, scope):
        yield scope.gap(
            "input.remote_images",
            "The reader is asked to scan a code, but pictures that could show it are remote, and "
            "Vedette loads nothing; scan a screenshot.",
            unless_code_found=True,
        )


def unrun_scripts(text: str, scope: Scope) -> Iterator[Gap]:
    """A gap if a page with scripts asks for a scan: a script may draw the code."""
    if _is_asked(text, scope):
        yield scope.gap(
            "input.scripted",
            "The reader is asked to scan a code that a script may draw, and Vedette runs none; "
            "scan a screenshot.",
            unless_code_found=True,
        )


def _is_asked(text: str, scope: Scope) -> bool:
    # The nearby text is cut short, so the carrier's own is searched in full.
    return asks_to_scan(text) or asks_to_scan(spell_out(scope.words))
