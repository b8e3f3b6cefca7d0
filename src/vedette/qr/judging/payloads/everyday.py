"""Networks, contacts, messages, calls, events and places."""

import quopri
import re
from urllib.parse import unquote

from vedette.qr.judging.findings import Finding, Weight
from vedette.qr.judging.payloads.fields import listed_fields, named, uri_fields
from vedette.qr.judging.payloads.meaning import Meaning, quoted

_FOLD = re.compile(r"\r?\n[ \t]")
_QUOTED_PRINTABLE = re.compile(
    r"^([^:\n]{0,200}QUOTED-PRINTABLE[^:\n]{0,200}:)((?>.*=\r?\n)*+.*)", re.I | re.MULTILINE
)
_CARD_ESCAPE = re.compile(r"\\([,;:\\])")


def wifi(payload: str) -> Meaning:
    """`WIFI:T:WPA;S:name;P:password;;`"""
    fields = listed_fields(payload)
    name, security = fields.get("S", ""), fields.get("T", "").upper()
    # The password is no link, and stray text without a scheme may be the rest of it.
    text = " ".join([name, *(v for k, v in fields.items() if k != "P" and "://" in v)])
    if fields.get("P") and security not in ("NOPASS", "WEP"):
        summary = f"Joins the Wi-Fi network {quoted(name)}, with a password."
        advice = "Check that this is the network of the place that you are in."
        return Meaning("wifi", summary, Finding(Weight.NOTE, "qr.wifi", advice), text)
    protection = "has outdated encryption" if security == "WEP" else "needs no password"
    advice = "Anyone can run such a network. Do not enter card details on its welcome page."
    return Meaning(
        "wifi",
        f"Joins the Wi-Fi network {quoted(name)}, which {protection}.",
        Finding(Weight.UNVERIFIED, "qr.open_wifi", advice),
        text,
    )


def _unquoted(line: re.Match[str]) -> str:
    value = quopri.decodestring(line[2].encode(errors="replace")).decode(errors="replace")
    return line[1] + " ".join(value.split())


def _properties(payload: str) -> dict[str, str]:
    """The lines of a vCard or iCalendar text by name. Repeated ones are joined."""
    values: dict[str, list[str]] = {}
    for line in _FOLD.sub("", _QUOTED_PRINTABLE.sub(_unquoted, payload)).splitlines():
        name, value = named(line)
        value = _CARD_ESCAPE.sub(r"\1", value.replace("\\n", " ").replace("\\N", " "))
        values.setdefault(name.partition(";")[0].rpartition(".")[2].upper(), []).append(value)
    return {name: " ".join(parts) for name, parts in values.items()}


def contact(payload: str) -> Meaning:
    """A vCard, MECARD or BIZCARD."""
    fields = _properties(payload) if payload[:6].upper() == "BEGIN:" else listed_fields(payload)
    name = fields.get("FN") or " ".join(reversed(re.split("[;,]", fields.get("N", ""))[:2]))
    known = [quoted(fields[key]) for key in ("ORG", "TEL", "EMAIL") if fields.get(key)]
    summary = f"Adds the contact {', '.join([quoted(name), *known])}."
    return Meaning("contact", summary, text="\n".join(fields.values()))


def event(payload: str) -> Meaning:
    """An iCalendar event."""
    fields = _properties(payload)
    day = re.match(r"(\d{4})(\d\d)(\d\d)", fields.get("DTSTART", ""))
    when = f" on {'-'.join(day.groups())}" if day else ""
    summary = f"Adds the event {quoted(fields.get('SUMMARY', ''))}{when} to your calendar."
    return Meaning("event", summary, text="\n".join(fields.values()))


def place(payload: str) -> Meaning:
    """`geo:latitude,longitude`"""
    position, fields = uri_fields(payload)
    summary = f"Shows {quoted(fields.get('q') or position)} on a map."
    return Meaning("place", summary, text=" ".join([position, *fields.values()]))


def phone(payload: str) -> Meaning:
    """`tel:number`"""
    number = unquote(payload.partition(":")[2]).strip("/ ")
    if number.startswith(("*", "#")):
        advice = "This is a command to your phone or its network. It can forward your calls."
        finding = Finding(Weight.WARNING, "qr.phone_command", advice)
    else:
        advice = "Who answers cannot be checked. Compare the number with one that you know."
        finding = Finding(Weight.UNVERIFIED, "qr.phone", advice)
    return Meaning("phone", f"Calls {quoted(number)}.", finding, number)


def sms(payload: str) -> Meaning:
    """`sms:number?body=text` or `SMSTO:number:text`"""
    number, colon, body = payload.partition(":")[2].partition(":")
    if not colon or "body=" in number.lower():
        number, fields = uri_fields(re.sub("[&;](?=body=)", "?", payload, count=1))
        body = fields.get("body", "")
    saying = f" that says {quoted(body)}" if body else ""
    advice = "A text can subscribe you to a paid service. Send it only if you know the number."
    return Meaning(
        "sms",
        f"Writes a text message to {quoted(unquote(number))}{saying}.",
        Finding(Weight.UNVERIFIED, "qr.sms", advice),
        f"{number} {body}",
    )


def mail(payload: str) -> Meaning:
    """`mailto:` or `MATMSG:`"""
    if payload[:7].upper() == "MATMSG:":
        fields = {name.lower(): value for name, value in listed_fields(payload).items()}
    else:
        to, fields = uri_fields(payload)
        fields["to"] = f"{unquote(to)} {fields.get('to', '')}"
    recipients = ", ".join(filter(None, (fields.get(k, "").strip() for k in ("to", "cc", "bcc"))))
    subject = fields.get("subject") or fields.get("sub")
    about = f" about {quoted(subject)}" if subject else ""
    advice = "Who reads it cannot be checked. Never send a password or card number by mail."
    return Meaning(
        "mail",
        f"Writes an e-mail to {quoted(recipients)}{about}.",
        Finding(Weight.UNVERIFIED, "qr.mail", advice),
        "\n".join(fields.values()),
    )
