"""Signs in the way a link is built."""

import re
from collections.abc import Iterator
from ipaddress import ip_address, ip_network

from vedette.qr.judging.address import INVISIBLE, Address
from vedette.qr.judging.encoded import hidden_texts
from vedette.qr.judging.findings import Finding, Weight

# Not `/@user@server` on social sites, nor `logo@2x.png`.
EMAIL = re.compile(r"(?<![\w.+@-])[\w.+-]{1,64}@(?!\dx\.)(?:[\w-]{1,63}\.){1,6}[a-zA-Z]{2,}")

_BACKSLASH_BEFORE_AT = re.compile(r"(?>https?:[/\\]*+)?+[^/\\?#]++\\[^/?#@]*+@", re.IGNORECASE)
_REVERSING = re.compile("[\u202b\u202e\u2067]")
_PROGRAMS = frozenset(
    """
    apk apks appimage appinstaller appx bat chm cmd dmg docm exe hta ipa iso jar jse lnk
    mobileconfig msi msix pkg ps1 scr vbe vbs wsf xapk xlsm
    """.split()
)
_ALSO_IN_PAGE_NAMES = frozenset("bat cmd exe ipa iso jar".split())
_FILES = re.compile(r"download|release|upload|attach|file|/raw/|\b(?:dl|cdn)\b", re.IGNORECASE)
_SERVER_PROGRAM = re.compile(r"/cgi-bin/[^/]+\.exe$")
_ARCHIVES = frozenset(["7z", "ace", "gz", "img", "rar", "zip"])
_LOCAL_NETWORKS = tuple(
    ip_network(network)
    for network in """
    10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::1/128 fc00::/7
    fe80::/10
    """.split()
)
_LOCAL_ENDINGS = (".local", ".localhost", ".lan", ".internal", ".home.arpa")


def is_local(address: Address) -> bool:
    """Whether the host exists only on the network that the device is on."""
    if address.numeric:
        host = ip_address(address.host.strip("[]"))
        return any(host in network for network in _LOCAL_NETWORKS)
    return "." not in address.host or address.host.endswith(_LOCAL_ENDINGS)


def disguises(address: Address, text: str) -> Iterator[Finding]:
    """Ways of making the link read as something else. `text` is its unescaped tail."""
    if address.userinfo:
        posing = "." in address.userinfo or "%" in address.userinfo
        yield Finding(
            Weight.BLOCK if posing else Weight.WARNING,
            "qr.text_before_at",
            f"What stands before the @ is not the site. The link really opens {address.domain}.",
        )
    if _BACKSLASH_BEFORE_AT.match(address.written) or "%" in address.written_host:
        yield Finding(
            Weight.WARNING,
            "qr.disguised_host",
            f"The host is written so as to be misread. A browser opens {address.domain}.",
        )
    if not address.written.isascii() or not text.isascii():
        yield from invisible_characters(address.written, text, address.written_host)
    if address.numeric and not address.written_host.lower().startswith(address.host):
        yield Finding(
            Weight.BLOCK if address.host[0] != "[" else Weight.NOTE,
            "qr.disguised_number",
            f"The host is the numeric address {address.host}, written in an unusual way.",
        )


def invisible_characters(written: str, text: str, host: str) -> Iterator[Finding]:
    """Direction marks anywhere, and other invisible characters in the host."""
    if _REVERSING.search(written) or "\u202e" in text:
        yield Finding(
            Weight.BLOCK,
            "qr.direction_marks",
            "Hidden characters reverse part of the link, so that it reads as something else.",
        )
    # Persian needs zero-width joiners in ordinary paths.
    elif INVISIBLE.search(host) or INVISIBLE.search(re.sub("[\u200c\u200d]", "", written)):
        yield Finding(
            Weight.WARNING,
            "qr.invisible_characters",
            "Invisible characters or direction marks in the link can change how it reads.",
        )


def unnamed_host(address: Address) -> Finding:
    """The finding for a local or numeric host."""
    if is_local(address):
        return Finding(
            Weight.UNVERIFIED,
            "qr.local_address",
            f"{address.host} is on your local network, so what it opens depends on where you are.",
        )
    return Finding(
        Weight.WARNING,
        "qr.numeric_host",
        f"The link opens a bare numeric address, {address.host}. Real businesses use a name.",
    )


def hidden_email(address: Address, text: str) -> Iterator[Finding]:
    """Phishing kits carry the victim's address, to fill in their form. So do unsubscribe links."""
    plain = "@" in text and EMAIL.search(text)
    if plain or any("@" in hidden and EMAIL.search(hidden) for hidden in hidden_texts(text)):
        ordinary = (address.well_known and not address.service) or "subscri" in text.lower()
        yield Finding(
            Weight.NOTE if ordinary else Weight.WARNING,
            "qr.email_in_link",
            f"The link carries {'an' if plain else 'a disguised'} e-mail address, so the site "
            "learns who scanned it and can show a sign-in page made for that person.",
        )


def download(address: Address, path: str) -> Iterator[Finding]:
    """A link straight to a program or an archive. `path` is unescaped."""
    _, dot, extension = path.rstrip("/ ").rpartition(".")
    extension = extension.lower() if dot else ""
    if extension in _PROGRAMS and not _SERVER_PROGRAM.search(path):
        # On big sites, articles and profiles have such names too: /wiki/Cmd.exe, /the.jam.jar.
        page = address.well_known and not address.service and extension in _ALSO_IN_PAGE_NAMES
        yield Finding(
            Weight.UNVERIFIED
            if page and not _FILES.search(address.host + path)
            else Weight.WARNING,
            "qr.download",
            f"The link names a file that can run or install something (.{extension}). "
            "Get apps from your app store or the maker's own site.",
        )
    elif extension in _ARCHIVES:
        yield Finding(
            Weight.UNVERIFIED,
            "qr.download",
            f"The link downloads an archive (.{extension}), which could hold anything.",
        )
