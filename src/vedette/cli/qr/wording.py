"""What a person is told about a report, in the terminal and on the page alike."""

from vedette.cli.text import defang
from vedette.core.report import Reason, Status
from vedette.core.text import printable, shortened
from vedette.qr.judging.secrets import has_secret, mask_secrets
from vedette.qr.judging.verdict import Label
from vedette.qr.results import Code, DecodeReport, ScanReport

AnyReport = ScanReport | DecodeReport

HEADLINES = tuple("BLOCK WARNING UNREADABLE INCOMPLETE UNVERIFIED DECODED SAFE NO_CODE".split())
"""Worst first."""

_MAX_PAYLOAD_SHOWN = 400
_MAX_WORDS_SHOWN = 200


def headline(report: AnyReport) -> str:
    """The one word that a person sees first."""
    if report.status is Status.UNREADABLE:
        return "UNREADABLE"
    if report.status is Status.INCOMPLETE and report.label == Label.UNVERIFIED:
        return "INCOMPLETE"
    return "DECODED" if report.details.codes and report.score is None else str(report.label)


def input_reasons(report: AnyReport) -> list[Reason]:
    """The reasons that are about the input, and not about one of its codes."""
    told = {r for code in report.details.codes if isinstance(code, Code) for r in code.reasons}
    return [r for r in report.reasons if r not in told and r.code != "qr.not_judged"]


def shown_shares(code: Code) -> str:
    """How much of a warning each input caused, such as "link 62%, words 38%, ..."."""
    shares = sorted((code.shares or {}).items(), key=lambda share: -share[1])
    return ", ".join(f"{source} {share:.0%}" for source, share in shares)


def harmless(text: str) -> str:
    """A sentence whose links cannot be clicked and whose characters only show."""
    return defang(printable(text))


def shown_payload(payload: str, *, whole: bool = False) -> str:
    """A payload without its secrets, defanged."""
    masked = mask_secrets(payload)
    return harmless(masked if whole else shortened(masked, _MAX_PAYLOAD_SHOWN))


def shown_words(report: AnyReport, code: Code) -> str:
    """The start of the text around a code, unless it may spell out a code's secret."""
    if not code.text or any(has_secret(other.payload) for other in report.details.codes):
        return ""
    return harmless(shortened(" ".join(mask_secrets(code.text).split()), _MAX_WORDS_SHOWN))
