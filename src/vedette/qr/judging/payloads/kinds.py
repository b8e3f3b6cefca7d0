"""Tells which kind a payload is."""

import re
from collections.abc import Callable

from vedette.qr.judging.address import INVISIBLE, has_web_scheme, tidy
from vedette.qr.judging.payloads import accounts, everyday, payments, programs
from vedette.qr.judging.payloads.meaning import Meaning

_Describer = Callable[[str], Meaning | None]

_WALLET_ADDRESS = (
    r"(?:0x[0-9a-f]{40}|bc1[0-9a-z]{25,87}|lnbc[0-9a-z]{50,}|(?-i:[13][1-9A-HJ-NP-Za-km-z]{33}))$"
)
_SYSTEM_SCHEME = r"file:[/\\]|(?:smb|search-ms|itms-services|jar|blob|ms-[a-z][a-z-]+):\S"
# Without the slashes, only known schemes can be told from a label such as "Table:4".
_APP_SCHEME = (
    r"[a-z][a-z0-9+.-]{0,40}://"
    r"|(?:intent|fido|sips?|market|whatsapp|skype|xmpp|magnet|spotify|viber|weixin|tg):\S"
)

# Browsers find these schemes through tabs and line breaks, so they are matched on tidied text.
_RUN_BY_BROWSERS: dict[str, _Describer] = {
    r"(?:java|vb)script:(?:\S|.*[(=`%])": programs.script,
    r"data:\s*(?:[a-z]+/[a-z][^,]*|;[^,]*)?,": programs.inline_data,
}
_BY_START: dict[str, _Describer] = {
    r"wifi:(?=\s?\w{1,3}:)": everyday.wifi,
    r"begin:vcard|mecard:|bizcard:": everyday.contact,
    r"begin:v(?:calendar|event)": everyday.event,
    r"geo:": everyday.place,
    r"(?:tel|telprompt|callto|facetime):": everyday.phone,
    r"(?:sms|mms)(?:to)?:": everyday.sms,
    r"mailto:|matmsg:": everyday.mail,
    r"BCD\r?\n00\d\r?\n": payments.epc,
    r"SPC\r?\n0\d{3}\r?\n": payments.swiss_bill,
    r"upi:": payments.upi,
    r"000201": payments.emvco,
    rf"(?:{'|'.join(payments.COINS)}):\S": payments.coin,
    _WALLET_ADDRESS: payments.wallet_address,
    r"otpauth(?:-migration)?:": accounts.one_time_password,
    _SYSTEM_SCHEME: programs.system_link,
    _APP_SCHEME: programs.app_link,
}


def _compiled(table: dict[str, _Describer]) -> list[tuple[re.Pattern[str], _Describer]]:
    return [(re.compile(start, re.IGNORECASE), describe) for start, describe in table.items()]


_BROWSER_PATTERNS, _PATTERNS = _compiled(_RUN_BY_BROWSERS), _compiled(_BY_START)


def meaning_of(payload: str) -> Meaning | None:
    """What `payload` does; None for web links and plain text."""
    if not payload.isascii():
        payload = INVISIBLE.sub("", payload)
    tidied = tidy(payload)
    if meaning := accounts.device_link(tidied):
        return meaning
    if has_web_scheme(tidied):
        return None
    for patterns, text in ((_BROWSER_PATTERNS, tidied), (_PATTERNS, payload.strip())):
        for start, describe in patterns:
            if start.match(text):
                return describe(text)
    return None
