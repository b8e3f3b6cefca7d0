"""Synthetic honest links of the kinds that QR codes hold and link collections lack.

Without them, a model learns that menus, sign-in pages, tickets and small sites on free hosting are
all phishing, since nearly only phishers' examples of these were ever collected.
"""

import string
from collections.abc import Iterator, Sequence
from random import Random

from vedette.qr.judging.domains import Ownership

_SUBDOMAINS = """
    account accounts app auth book booking checkin events go guest id login m member members
    menu my order pay portal qr secure shop signin sso store tickets wifi
    """.split()
_PAGES = """
    account account/login admin anmelden app auth/login book booking cardapio carta carte
    checkin checkout connexion contact coupon donate download drinks en/menu event feedback
    guest invoice join login login.aspx login.php loyalty manual member/login menu menu.pdf
    menukaart my-account offer order order-online park parking pay payment portal product promo
    qr receipt register reserve review rewards rsvp scan sign-in signin signup speisekarte
    survey table ticket track user/login users/sign_in verify visit warranty wifi wp-login.php
    """.split()
_SHORT_PAGES = ("c", "e", "id", "m", "p", "q", "qr", "r", "s", "t")
_KEYS = "c code id lang location ref source store t table ticket token zone".split()
_ALPHABETS = (
    string.digits,
    string.digits,
    string.digits + "abcdef",
    string.digits + string.ascii_uppercase,
    string.digits + string.ascii_letters,
)


def honest_links(
    sites: Sequence[Ownership], providers: Sequence[str], count: int, seed: int
) -> Iterator[str]:
    """Real honest `sites` with everyday pages, some of them moved to hosting `providers`."""
    random = Random(seed)
    for _ in range(count):
        site = random.choice(sites)
        if providers and random.random() < 0.2:
            page = _page(random) if random.random() < 0.3 else ""
            yield f"https://{site.name}.{random.choice(providers)}/{page}"
        else:
            subdomain = f"{random.choice(_SUBDOMAINS)}." if random.random() < 0.3 else ""
            page = "" if subdomain and random.random() < 0.3 else _page(random)
            yield f"https://{subdomain}{site.domain}/{page}"


def _page(random: Random) -> str:
    page, identifier = random.choice(_PAGES), _identifier(random)
    forms = (
        page,
        f"{page}?{random.choice(_KEYS)}={identifier}",
        f"{page.partition('.')[0]}/{identifier}",
        f"{random.choice(_SHORT_PAGES)}/{identifier}",
    )
    return random.choices(forms, weights=(5, 2, 2, 1))[0]


def _identifier(random: Random) -> str:
    if random.random() < 0.15:
        return "-".join(f"{random.getrandbits(4 * n):0{n}x}" for n in (8, 4, 4, 4, 12))
    alphabet = random.choice(_ALPHABETS)
    length = random.randint(1, 6) if alphabet.isdigit() else random.choice((5, 6, 8, 10, 12, 24))
    return "".join(random.choices(alphabet, k=length))
