"""What the ECS and STIX exports have in common."""

from collections.abc import Iterator
from datetime import UTC, datetime

from vedette.cli.qr.wording import AnyReport
from vedette.qr.judging.address import has_web_scheme, tidy
from vedette.qr.judging.mentions import refang
from vedette.qr.judging.secrets import mask_secrets
from vedette.qr.results import Code


def now() -> str:
    """The time as both formats write it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def judged(report: AnyReport) -> Iterator[Code]:
    """A report's codes."""
    return (code for code in report.details.codes if isinstance(code, Code))


def link_of(code: Code) -> str | None:
    """The link as a proxy's log would show it, secrets masked; None for other payloads."""
    if code.kind != "link":
        return None
    from ada_url import normalize_url

    written = tidy(refang(code.payload))
    whole = written if has_web_scheme(written) else f"https://{written.removeprefix('//')}"
    try:
        return mask_secrets(normalize_url(whole))
    except ValueError:
        return mask_secrets(whole)


def valid_text(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which other JSON readers refuse."""
    return text.encode(errors="backslashreplace").decode()
