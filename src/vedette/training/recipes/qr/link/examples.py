"""From labelled links to what the network trains on, through the product's own preprocessing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from vedette.qr.judging.address import read_address
from vedette.qr.judging.case import prepare
from vedette.qr.judging.features import POPULARITY_BITS, LinkView
from vedette.qr.judging.knowledge import Knowledge
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.link.synthetic import honest_links
from vedette.training.recipes.qr.table import LabelledLink, with_split

_MIN_SUFFIX_USES = 8
_OLD_PHISHING_SHARE = 0.2
_CONSTRUCTED_SHARE = 0.5
_MAX_HOSTS_PER_DOMAIN = 5
_ABUSED_MIN_USES, _ABUSED_SHARE = 200, 0.95


@dataclass(frozen=True, slots=True)
class Example:
    """One link for the network."""

    view: LinkView
    phishing: bool
    draws: float = 1.0
    """How often it is drawn in an epoch, on average."""
    presumed: bool = False
    """Honest only because many people visit it, which too many scams also achieve."""


def assign_splits(links: Sequence[LabelledLink], knowledge: Knowledge) -> list[LabelledLink]:
    """Give every row a split, keeping each group or domain together."""
    return with_split(links, lambda link: link.group or _domain(link.url, knowledge))


def _domain(url: str, knowledge: Knowledge) -> str:
    address = read_address(url, knowledge)
    return address.domain if address else url


def _view(url: str, knowledge: Knowledge) -> LinkView | None:
    """None where the label may not be about the link's own string."""
    links = prepare(url, knowledge).links
    if not links or (len(links) > 1 and links[0].address.well_known):
        return None
    # Feeds list the archives that phishing kits come in, which no victim is ever sent.
    return None if any(f.code == "qr.download" for f in links[0].findings) else links[0].view


def _without_popularity(view: LinkView) -> LinkView:
    return view._replace(flags=view.flags & ~POPULARITY_BITS)


def labelled_examples(
    links: Sequence[LabelledLink], knowledge: Knowledge, settings: Settings
) -> list[Example]:
    """The rows that the model can learn from, with old phishing drawn less often."""
    newest = max((link.day for link in links if link.phishing and link.day), default=date.min)
    examples = []
    for link in links:
        if (view := _view(link.url, knowledge)) is None:
            continue
        draws = 1.0
        if link.source in settings.popular_by_construction:
            view, draws = _without_popularity(view), _CONSTRUCTED_SHARE
        elif link.phishing and link.day:
            years = (newest - link.day).days / 365
            draws = max(0.5 ** (years / settings.half_life_years), _OLD_PHISHING_SHARE)
        examples.append(Example(view, link.phishing, draws))
    return examples


def synthetic_examples(
    links: Sequence[LabelledLink], knowledge: Knowledge, settings: Settings, *, variety: int
) -> list[Example]:
    """Everyday pages on the honest domains among `links`; an epoch draws one in `variety`."""
    sites, providers, honest = {}, Counter[str](), 0
    for link in links:
        address = read_address(link.url, knowledge)
        if address is None or address.service or address.numeric:
            continue
        honest += not link.phishing
        if address.ownership.hosted:
            providers[address.ownership.suffix] += 1
        elif not link.phishing and link.source not in settings.popular_by_construction:
            sites[address.domain] = address.ownership
    # The more a provider is abused, the more honest tenants it takes to keep their names in play.
    weighted = [suffix for suffix, uses in providers.items() for _ in range(int(uses**0.5))]
    count = int(honest * settings.synthetic_share * variety) if sites else 0
    urls = honest_links(list(sites.values()), weighted, count, settings.seed)
    views = filter(None, (_view(url, knowledge) for url in urls))
    return [Example(view, phishing=False, draws=1 / variety) for view in views]


def presumed_examples(
    hosts: Iterable[str], links: Sequence[LabelledLink], knowledge: Knowledge, per_epoch: float
) -> list[Example]:
    """Further honest hosts, but none on a domain that is held out or known for phishing."""
    barred = {_domain(k.url, knowledge) for k in links if k.phishing or k.split != "train"}
    by_domain: dict[str, list[LinkView]] = {}
    for host in hosts:
        found = prepare(host, knowledge).links
        if found and (view := found[0].view) and found[0].address.domain not in barred:
            by_domain.setdefault(found[0].address.domain, []).append(_without_popularity(view))
    views = [view for same in by_domain.values() for view in islice(same, _MAX_HOSTS_PER_DOMAIN)]
    return [Example(v, phishing=False, draws=per_epoch / len(views), presumed=True) for v in views]


def suffix_vocabulary(examples: Iterable[Example]) -> list[str]:
    """The suffixes that are common enough to learn something about."""
    uses = Counter(example.view.suffix for example in examples if example.view.suffix)
    return sorted(suffix for suffix, count in uses.items() if count >= _MIN_SUFFIX_USES)


def abused_suffixes(examples: Iterable[Example]) -> list[str]:
    """The suffixes under which nearly all of many labelled links are phishing."""
    uses: Mapping[bool, Counter[str]] = {False: Counter(), True: Counter()}
    for example in examples:
        uses[example.phishing][example.view.suffix] += 1
    return sorted(
        suffix
        for suffix, count in uses[True].items()
        if suffix and count >= max(_ABUSED_MIN_USES, _ABUSED_SHARE * (count + uses[False][suffix]))
    )
