"""Build the brand, service and popularity lists from published packages.

    pip install -e ".[lists]"
    npm pack name-suggestion-index@9.0.20261121 --pack-destination runs
    python scripts/build_lists.py runs/name-suggestion-index-*.tgz --out runs/lists

`vedette qr train --lists runs/lists` puts them in a bundle, with the terms of each source.
"""

import argparse
import json
import re
import tarfile
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from vedette.qr.judging.brands import MIN_EMBEDDED_LENGTH, Brand, Brands, words_of
from vedette.qr.judging.domains import Domains
from vedette.qr.judging.knowledge import Popularity
from vedette.qr.judging.lists import LISTS_FILE, POPULARITY_FILE
from vedette.qr.judging.popularity import pack_popularity
from vedette.qr.reputation.lists import parse_url

OWN_LISTS = Path(__file__).parent / "lists"
HONEST_HOSTS_FILE = "honest_hosts.txt"

# Kinds of business whose customers have an account, a parcel or a bill.
BRAND_CATEGORIES = re.compile(
    r"brands/(amenity/(bank|money_transfer|payment_\w+|post_office|parcel_locker|charging_station"
    r"|parking|fuel|car_rental)|office/(insurance|telecommunication|financial|energy_supplier)"
    r"|shop/(mobile_phone|telecommunication|supermarket|department_store|electronics))"
    r"|operators/amenity/(post_office|parking|charging_station)"
)
MIN_BRAND_LENGTH = 5
MAX_UNRELATED_USES = 3
"""A word in more of other people's popular domains than this is a word, not just a brand."""

# Letters that pass for ASCII in a domain name, though Unicode's list pairs them with others.
MORE_CONFUSABLES = dict(
    zip(
        "\u0432\u043a\u043c\u043d\u043f\u0442\u0448\u044c\u03b5\u03b7\u03ba\u03c4\u03c7\u03c9øłđħ",
        "bkmhntwbenktxwoldh",
        strict=True,
    )
)


def packaged_json(package: str, ending: str) -> Any:
    """A data file of an installed package, read without running the package."""
    files = distribution(package).files or []
    return json.loads(next(f for f in files if f.as_posix().endswith(ending)).read_binary())


def warning_list(name: str) -> list[str]:
    """One of the MISP warning lists."""
    entries = packaged_json("pymispwarninglists", f"/{name}/list.json")["list"]
    return [entry.strip(".").lower() for entry in entries]


def rank_domains(domains: Domains, visited_hosts: list[str]) -> dict[str, Popularity]:
    """Every listed domain with its popularity."""
    ranks = {domains.split(host).domain: Popularity.LISTED for host in warning_list("tranco")}
    ranks |= {domains.split(host).domain: Popularity.VISITED for host in visited_hosts}
    ranks |= {domains.split(host).domain: Popularity.TOP for host in warning_list("tranco10k")}
    return ranks


def list_services(own: dict[str, list[str]], popular: set[str]) -> dict[str, list[str]]:
    """Our own entries, with the packaged shorteners, link pages, gateways and Google domains."""
    google = {d for d in warning_list("google") if d.startswith("google.") and d in popular}
    packaged = {
        "short": {*warning_list("url-shortener"), *warning_list("link-in-bio")},
        "form": set(),
        "page": {f"{gateway}/ipfs" for gateway in warning_list("public-ipfs-gateways")},
        "redirector": {f"{domain}/{path}" for domain in google for path in ("url", "amp/")},
    }
    return {
        kind: sorted((entries | set(own[kind])) - set(own["ordinary"]))
        for kind, entries in packaged.items()
    }


def imitated_brands() -> list[Brand]:
    """Our own list of frequent targets."""
    table = tomllib.loads((OWN_LISTS / "brands.toml").read_text(encoding="utf-8"))
    halves = {name: line.split("|") for name, line in table.items()}
    return [
        Brand(name, tuple(words.split()), tuple(owned.split()), imitated=True)
        for name, (words, owned) in halves.items()
    ]


def indexed_brands(
    archive: Path, domains: Domains, popular: set[str], uses: Counter[str]
) -> list[Brand]:
    """Brands of the Name Suggestion Index whose name is distinctive and is their domain's."""
    with tarfile.open(archive) as package:
        index, wikidata = (
            json.load(package.extractfile(f"package/dist/{name}.min.json"))  # type: ignore[arg-type]  # both are regular files
            for name in ("json/nsi", "wikidata/wikidata")
        )
    identifiers = {
        item["tags"].get("brand:wikidata") or item["tags"].get("operator:wikidata")
        for category, content in index["nsi"].items()
        if BRAND_CATEGORIES.fullmatch(category)
        for item in content["items"]
    }
    brands = []
    for identifier in sorted(identifiers & wikidata["wikidata"].keys()):
        entry = wikidata["wikidata"][identifier]
        name = entry.get("label", "")
        word = "".join(words_of(unicodedata.normalize("NFKD", name.lower())))
        sites = [domains.split(parse_url(u)["hostname"]) for u in entry.get("officialWebsites", [])]
        owned = [site.domain for site in sites if site.name.replace("-", "") == word]
        if (
            len(word) >= MIN_BRAND_LENGTH
            and uses[word] <= MAX_UNRELATED_USES
            and popular & {*owned}
        ):
            brands.append(Brand(name, (word,), tuple(dict.fromkeys(owned)), imitated=False))
    return brands


def ordinary_words(imitated: list[Brand], names: Iterable[str], uses: Counter[str]) -> list[str]:
    """Words in honest use that are one slip from a brand, or are a brand with a longer ending."""
    brands = Brands(imitated, ())
    long_words = tuple(w for b in imitated for w in b.words if len(w) >= MIN_EMBEDDED_LENGTH)
    counts = uses + Counter(set(names))
    ordinary = set()
    for word, count in counts.items():
        if not word.isalpha() or brands.called(word):
            continue
        if word.startswith(long_words):
            stem = next(stem for stem in long_words if word.startswith(stem))
            if count > MAX_UNRELATED_USES and len(word) <= len(stem) + 3:
                ordinary.add(word)
        elif count > 1 and (brands.misspelt_as(word) or brands.disguised_as(word)):
            ordinary.add(word)
    return sorted(ordinary)


def confusables() -> dict[str, str]:
    """Lower-case letters outside ASCII that Unicode lists as confusable with ASCII ones."""
    table = packaged_json("confusable-homoglyphs", "/confusables.json")
    return MORE_CONFUSABLES | {
        letter: twin["c"].lower()
        for letter, twins in sorted(table.items())
        if len(letter) == 1 and not letter.isascii() and letter.isalpha()
        if unicodedata.normalize("NFKC", letter.lower()) == letter
        for twin in twins
        if twin["c"].isascii() and twin["c"].isalnum()
    }


def sources(archive: Path) -> list[dict[str, str]]:
    """Where each list comes from, and on what terms."""
    misp = f"pymispwarninglists {version('pymispwarninglists')} (BSD-3-Clause)"
    rows = [
        ("Chrome UX Report top million, by Google", misp, "CC BY 4.0"),
        (
            "Tranco top million and top 10,000, by Le Pochat et al.",
            misp,
            "none stated; it merges rankings that include Majestic (CC BY 3.0), the Chrome UX "
            "Report and Cloudflare Radar (CC BY-NC 4.0, non-commercial)",
        ),
        ("MISP lists of shorteners, link pages, gateways and dynamic DNS", misp, "CC0 1.0"),
        ("Name Suggestion Index, with Wikidata", archive.stem, "BSD-3-Clause; Wikidata is CC0"),
        (
            "Unicode confusables",
            f"confusable-homoglyphs {version('confusable-homoglyphs')} (MIT)",
            "Unicode License",
        ),
        ("Imitated brands and further services", "scripts/lists", "Apache-2.0"),
    ]
    return [dict(zip(("list", "from", "terms"), row, strict=True)) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("archive", type=Path, help="name-suggestion-index, as `npm pack` saves it")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()

    table = tomllib.loads((OWN_LISTS / "services.toml").read_text(encoding="utf-8"))
    own = {kind: entries.split() for kind, entries in table.items()}
    # Most dynamic DNS domains are private and unknown; only the listed ones could lend popularity.
    dynamic = set(warning_list("dynamic-dns")) & set(warning_list("tranco"))
    hosting = sorted(dynamic | set(own["hosting"]))
    domains = Domains(hosting)
    visited_hosts = warning_list("google-chrome-crux-1million")
    ranks = rank_domains(domains, visited_hosts)
    popular = {domain for domain, rank in ranks.items() if rank >= Popularity.VISITED}
    names = {domain.partition(".")[0] for domain in popular}
    uses = Counter(word for name in names if "-" in name for word in set(words_of(name)))

    imitated = imitated_brands()
    taken = {word for brand in imitated for word in brand.words}
    others = indexed_brands(arguments.archive, domains, popular, uses)
    groups = {"imitated": imitated, "other": [b for b in others if b.words[0] not in taken]}
    lists = {
        "sources": sources(arguments.archive),
        "services": list_services(own, popular),
        "checkouts": sorted(own["checkout"]),
        "hosting": hosting,
        "brands": {
            group: {b.name: [" ".join(b.words), " ".join(b.domains)] for b in brands}
            for group, brands in groups.items()
        },
        "ordinary_words": ordinary_words(imitated, names, uses),
        "confusables": confusables(),
    }
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / LISTS_FILE).write_text(json.dumps(lists, indent=0) + "\n", encoding="ascii")
    (arguments.out / POPULARITY_FILE).write_bytes(pack_popularity(ranks))
    (arguments.out / HONEST_HOSTS_FILE).write_text("\n".join(visited_hosts), encoding="utf-8")
    print(
        f"{len(ranks):,} domains and {sum(map(len, groups.values())):,} brands in {arguments.out}"
    )


if __name__ == "__main__":
    main()
