"""Codes that set up one-time passwords, or give a device the run of an account."""

from urllib.parse import unquote

from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.payloads.fields import uri_fields
from vedette.qr.judging.payloads.meaning import Meaning, quoted
from vedette.qr.judging.secrets import DEVICE_LINK


def device_link(payload: str) -> Meaning | None:
    """A code that signs somebody's device in to the account of whoever scans it."""
    match = DEVICE_LINK.match(payload)
    if match is None:
        return None
    app = match.lastgroup
    return Meaning(
        "device_link",
        f"Links another device to your {app} account.",
        Finding(
            Weight.WARNING,
            "qr.device_link",
            "Whoever holds that device gets into your account. Scan it only from your own screen, "
            "while you are setting that device up yourself.",
        ),
    )


def one_time_password(payload: str) -> Meaning:
    """`otpauth:` for one account, or `otpauth-migration:` for an authenticator's export."""
    advice = "The code holds the secret behind your sign-in codes. Do not share or keep a picture."
    finding = Finding(Weight.NOTE, "qr.one_time_password", advice)
    if payload.lower().startswith("otpauth-migration"):
        return Meaning("otp", "Moves accounts into an authenticator app.", finding)
    target, fields = uri_fields(payload)
    issuer, _, account = unquote(target.partition("/")[2].partition("&")[0]).rpartition(":")
    issuer = fields.get("issuer", issuer)
    where = f" at {quoted(issuer)}" if issuer else ""
    summary = f"Sets up one-time passwords for {quoted(account)}{where}."
    return Meaning("otp", summary, finding, " ".join(v for v in fields.values() if "://" in v))
