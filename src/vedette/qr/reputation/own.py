"""The user's allowed domains and own brands."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vedette.qr.judging.brands import Brand
from vedette.qr.reputation.home import StoreError, changing, home, replace_file

FORMAT_VERSION = 1
OWN_FILE = "own.json"


@dataclass
class Own:
    """What the user has added. Domains are lower-case ASCII."""

    allowed: set[str] = field(default_factory=set)
    brands: dict[str, Brand] = field(default_factory=dict)
    """By their names in lower case."""

    def to_json(self) -> str:
        """The content of the file."""
        brands = [
            {"name": brand.name, "words": brand.words, "domains": brand.domains}
            for brand in self.brands.values()
        ]
        fields = {"format_version": FORMAT_VERSION, "allowed": sorted(self.allowed)}
        return json.dumps({**fields, "brands": brands}, indent=2) + "\n"

    def protect(self, name: str, words: list[str], domains: list[str]) -> None:
        """Add a brand, in place of any of the same name. Its main domain comes first."""
        if not domains:
            raise ValueError("A brand needs a domain.")
        brand = Brand(name, tuple(words), tuple(domains), imitated=True, own=True)
        self.brands[name.casefold()] = brand


def read_own(folder: Path) -> Own:
    """The lists in `folder`; empty ones if there are none."""
    path = folder / OWN_FILE
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] != FORMAT_VERSION:
            raise StoreError(f"{path} has another format; upgrade Vedette.")
        own = Own(set(fields["allowed"]))
        for brand in fields["brands"]:
            own.protect(**brand)
    except (FileNotFoundError, NotADirectoryError):
        return Own()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StoreError(f"{path} is damaged; mend or delete it.") from error
    return own


@contextmanager
def editing_own() -> Iterator[Own]:
    """The lists, which are stored when the block ends well. Other writers wait."""
    folder = home().lists
    with changing(folder):
        own = read_own(folder)
        yield own
        replace_file(folder / OWN_FILE, [own.to_json().encode()])
