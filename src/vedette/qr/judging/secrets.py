"""Masks passwords, keys and tokens in what is shown to a person."""

import re

from vedette.qr.judging.encoded import unescape

MASK = "••••"

_SITE = r"(?:https?://)?(?:[\w-]{{1,20}}\.)?{}\.?(?::\d{{1,5}})?"
# Codes that link a device to an account. Each pattern ends where the secret begins.
_DEVICE_LINKS = {
    "Signal": r"sgnl:/*linkdevice/?\??|tsdevice:/*\??",
    "Telegram": r"tg:/*login/?\?",
    "WhatsApp": "(?:" + _SITE.format(r"wa\.me") + r"/settings/linked_devices#)?"
    r"\d@(?=[\w+/=]{16,200},[\w+/=]{16})",
    "Discord": _SITE.format(r"discord(?:app)?\.com") + "/ra/",
    "Steam": _SITE.format(r"s\.team") + "/q/",
    "wallet": r"wc:(?=[\w-]{1,100}@\d)",
}
DEVICE_LINK = re.compile(
    "|".join(f"(?P<{app}>{start})" for app, start in _DEVICE_LINKS.items()), re.IGNORECASE
)

_NAMES = r"passw\w{0,4}|pass(?:code|phrase)?|pwd?|psk|pin|secret|token|otp"
_LABELS = (
    rf"{_NAMES}|(?:wi-?fi|wlan|network|private|preshared|api) ?key|kennwort|wachtwoord"
    r"|mot de passe|contraseña|clave|senha|hasło|пароль|密码|密碼|パスワード|비밀번호"
)
_CAMEL_CASE = r"(?-i:(?<=[a-z])(?=[A-Z]))"
# In each pattern, the group `keep` stays and the rest of the match goes.
_SECRETS = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(?P<keep>(?:^|(?<=[?&#;=\s_-])|{_CAMEL_CASE})(?:{_NAMES}|(?:api|sym)?key|auth|jwt|sig)=)"
        r"[^&\s]+",
        r"(?P<keep>(?:^|(?<=://))[^\s/?#:]{0,200}:)(?!//)(?<!mailto:)[^\s/?#]{1,200}(?=@[\w\[])",
        r"(?P<keep>otpauth-migration:[^=]{0,30}=|fido:/)\S+",
        r"(?P<keep>\b(?:ssr?|vmess|vless|trojan|hysteria2?)://)[^\s@#]+",
        rf"(?P<keep>{DEVICE_LINK.pattern})\S+",
        # Wallets' private keys.
        r"(?P<keep>)(?-i:\b(?:[5KL][1-9A-HJ-NP-Za-km-z]{50,51}|[xyz]prv\w{100,110})\b)",
        # What follows "Password:" in prose, unless that is plainly a link.
        rf"(?P<keep>(?:(?<![a-z?&/])|{_CAMEL_CASE})(?:{_LABELS})\"?"
        r"(?:[ \t]{0,40}[:\uff1a]|[ \t]{1,40}(?:=|is ))\s{0,40}+)"
        r"(?![<(\[]?(?:\w{2,10}://|www\.|[\w.-]{1,200}\.[a-z]{2,24}/))\S+",
    )
)
_WIFI = re.compile(r"wifi:\s?\w{1,3}:", re.IGNORECASE)
# Up to the next field, since many makers forget to escape a semicolon in the password.
_WIFI_PASSWORD = re.compile(
    r"(?P<keep>(?:wifi:|;)\s*+P\s*+:)(?:\\.|[^;]|;(?!\s*+(?:[STHRKEAI]|PH2):|;?\s*+\Z))+",
    re.IGNORECASE | re.DOTALL,
)
_FIELD = re.compile(r"[^&\s]+")
_KEPT = rf"\g<keep>{MASK}"


def mask_secrets(text: str) -> str:
    """A payload, or any text, without the secrets that can be recognised in it."""
    if _WIFI.search(text):
        text = _WIFI_PASSWORD.sub(_KEPT, text)
    text = _masked(text)
    return _FIELD.sub(_masked_once_unescaped, text) if "%" in text else text


def has_secret(text: str) -> bool:
    """Whether masking finds anything to hide."""
    return mask_secrets(text) != text


def _masked(text: str) -> str:
    for pattern in _SECRETS:
        text = pattern.sub(_KEPT, text)
    return text


def _masked_once_unescaped(field: re.Match[str]) -> str:
    """A wrapper escapes the link inside it, secrets and all."""
    plain = unescape(field[0])
    masked = plain if plain == field[0] else _masked(plain)
    return field[0] if masked == plain else masked
