"""The links of one split that a synthetic poster can hold, and disguises made from them."""

import string
from collections import defaultdict
from collections.abc import Collection, Iterable
from random import Random

from vedette.qr.judging.address import Address, read_address
from vedette.qr.judging.brands import Brand
from vedette.qr.judging.knowledge import Knowledge, Service
from vedette.training.recipes.qr.table import LabelledLink, require_both_labels

_LONGEST_LINK = 200
"""Longer ones make codes too dense for a photo."""
_MOST_LINKS = 20_000
_SLUG = string.ascii_letters + string.digits
_BRAND_PAGES = ("", "account", "help", "login", "pay", "security", "signin", "track", "verify")


class Links:
    """Real links, honest or not, apart from those whose source is `left_out`."""

    def __init__(
        self,
        links: Iterable[LabelledLink],
        split: str,
        knowledge: Knowledge,
        brands: Iterable[Brand],
        left_out: Collection[str],
    ) -> None:
        rows = [
            link
            for link in links
            if link.split == split
            and len(link.url) <= _LONGEST_LINK
            and link.source not in left_out
        ]
        require_both_labels(rows, 1, f"The {split} split of the links")
        Random(0).shuffle(rows)
        self._addresses: dict[bool, list[Address]] = {False: [], True: []}
        for link in rows:
            found = self._addresses[link.phishing]
            if len(found) < _MOST_LINKS and (address := read_address(link.url, knowledge)):
                found.append(address)
        every = [*self._addresses[False], *self._addresses[True]]
        self._shorteners = sorted({a.host for a in every if a.service is Service.SHORT}) or [
            host for host, kinds in knowledge.services.items() if ("", Service.SHORT) in kinds
        ]
        self._checkouts = sorted(knowledge.checkouts)
        self._sites = [a for a in self._addresses[False] if not (a.service or a.numeric)]
        self._brands = [brand for brand in brands if brand.imitated]
        self._twins = defaultdict(list)
        for letter, plain in sorted(knowledge.confusables.items()):
            # Greek and Cyrillic are what fonts and registries really allow.
            if 0x3B1 <= letter <= 0x4FF:
                self._twins[plain].append(chr(letter))

    def real(self, random: Random, *, phishing: bool) -> Address:
        """Any link with this label."""
        return random.choice(self._addresses[phishing])

    def site(self, random: Random) -> Address:
        """An honest link on its owner's own site."""
        return random.choice(self._sites or self._addresses[False])

    def brand(self, random: Random) -> Brand:
        """A much-imitated brand."""
        return random.choice(self._brands)

    def short(self, random: Random) -> str:
        """A synthetic link on a shortener that the split uses."""
        return f"https://{random.choice(self._shorteners)}/{_slug(random)}"

    def checkout(self, random: Random) -> str:
        """A synthetic link on an ordering or payment service."""
        return f"https://{random.choice(self._checkouts)}/{_slug(random).lower()}"

    def homograph(self, domain: str, random: Random) -> str:
        """`domain` with up to three letters of its name taken from another alphabet."""
        name, _, suffix = domain.partition(".")
        letters = list(name)
        places = [place for place, letter in enumerate(letters) if letter in self._twins]
        for place in random.sample(places, min(len(places), random.randint(1, 3))):
            letters[place] = random.choice(self._twins[letters[place]])
        return f"{''.join(letters)}.{suffix}"


def page_on(domain: str, random: Random) -> str:
    """A synthetic link to an everyday page of `domain`."""
    return f"https://{random.choice(('', 'www.'))}{domain}/{random.choice(_BRAND_PAGES)}"


def _slug(random: Random) -> str:
    return "".join(random.choices(_SLUG, k=random.randint(5, 8)))
