"""Masks passwords, keys and tokens in what is shown to a person."""

import re

MASK = "••••"

# Codes that link a device to an account. Each pattern ends where the secret begins.
_DEVICE_LINKS = {
    "Signal": r"sgnl:/*linkdevice/?\??|tsdevice:/*\??",
    "Telegram": r"tg:/*login/?\?",
    "WhatsApp": r"(?:https?://wa\.me/settings/linked_devices#)?\d@(?=[\w+/=]{16,200},[\w+/=]{16})",
    "Discord": r"https?://(?:www\.)?discord(?:app)?\.com/ra/",
    "Steam": r"https?://s\.team/q/",
    "wallet": r"wc:(?=[\w-]{1,100}@\d)",
}
DEVICE_LINK = re.compile(
    "|".join(f"(?P<{app}>{start})" for app, start in _DEVICE_LINKS.items()), re.IGNORECASE
)

_NAMES = r"passw\w{0,4}|pass(?:code|phrase)?|pwd?|psk|pin|secret|token|otp"
_LABELS = (
    rf"{_NAMES}|(?:wi-?fi|wlan|network|private|api) key|kennwort|wachtwoord|mot de passe"
    r"|contraseña|clave|senha|hasło|пароль|密码|密碼|パスワード|비밀번호"
)
# In each pattern, the group `keep` stays and the rest of the match goes.
_LABELLED = re.compile(
    rf"(?P<keep>(?<![a-z?&/])(?:{_LABELS})\"?(?:[ \t]{{0,3}}[:：]|[ \t]{{1,3}}(?:=|is ))\s{{0,3}}+)"  # noqa: RUF001 - the colon of East Asian text
    r"(?!\w{2,10}://|www\.)\S+",
    re.IGNORECASE,
)
_ELSEWHERE = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        # Parameters, also those of a link that is escaped inside another.
        rf"(?P<keep>(?:^|(?<=[?&#;=\s_-])|%3F|%26|%20)(?:{_NAMES}|(?:api|sym)?key|auth|jwt|sig)(?:=|%3D|:%20|%3A%20))"
        r"[^&\s]+",
        r"(?P<keep>(?:^|(?<=://))[^\s/?#:@]{0,200}:)(?!//)(?<!mailto:)[^\s/?#]{1,200}(?=@[\w\[])",
        r"(?P<keep>otpauth-migration:[^=]{0,30}=|fido:/)\S+",
        rf"(?P<keep>{DEVICE_LINK.pattern})\S+",
        # Wallets' private keys.
        r"(?P<keep>)(?-i:\b(?:[5KL][1-9A-HJ-NP-Za-km-z]{50,51}|[xyz]prv\w{100,110})\b)",
    )
)
_WIFI = re.compile(r"wifi:\w{1,3}:", re.IGNORECASE)
# Up to the next field, since many makers forget to escape a semicolon in the password.
_WIFI_PASSWORD = re.compile(
    r"(?P<keep>(?:wifi:|;)\s?P:)(?:\\.|[^;]|;(?!(?:[STHRKEAI]|PH2):|;?\s*\Z))+",
    re.IGNORECASE | re.DOTALL,
)
_KEPT = rf"\g<keep>{MASK}"


def mask_labelled(text: str) -> str:
    """Mask what follows "Password:" and the like in prose."""
    return _LABELLED.sub(_KEPT, text)


def mask_secrets(text: str) -> str:
    """A payload, or any text, without the secrets that can be recognised in it."""
    if _WIFI.search(text):
        text = _WIFI_PASSWORD.sub(_KEPT, text)
    for pattern in _ELSEWHERE:
        text = pattern.sub(_KEPT, text)
    return mask_labelled(text)
