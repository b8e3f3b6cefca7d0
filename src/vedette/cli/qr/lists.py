"""The commands for what a user stores: feeds, allowed domains, own brands and the cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from vedette.qr.reputation.feeds.store import Imported

feeds = typer.Typer(no_args_is_help=True, help="Keep lists of known bad links and domains.")
allow = typer.Typer(no_args_is_help=True, help="Vouch for your own domains.")
brands = typer.Typer(no_args_is_help=True, help="Protect your own brands from look-alikes.")
cache = typer.Typer(no_args_is_help=True, help="Look at or empty the verdict cache.")

AsJson = Annotated[bool, Option("--json", help="Write JSON.")]
Domains = Annotated[list[str], Argument(metavar="DOMAIN", show_default=False)]

T = TypeVar("T")

_SOME_FAILED = 1


@feeds.command("import")
def import_feeds(
    sources: Annotated[
        list[str],
        Argument(
            metavar="FILE", help="A file, a web address to download, or - for standard input."
        ),
    ],
    name: Annotated[
        str | None,
        Option(metavar="TEXT", help="What verdicts call it. Replaces any feed of this name."),
    ] = None,
) -> None:
    """Add a list of known bad links or domains.

    Reads one entry a line, hosts files, and the CSV and JSON of OpenPhish, PhishTank and URLhaus,
    also compressed.
    """
    if name is not None and len(sources) > 1:
        raise typer.BadParameter("--name is for one list at a time.")
    from vedette.qr.reputation.feeds.store import import_feed, shown_source
    from vedette.qr.reputation.home import StoreError

    for source in sources:
        try:
            _tell(import_feed(source, name))
        except StoreError as error:
            raise StoreError(f"{shown_source(source)} was not imported. {_safe(error)}") from error


@feeds.command()
def update(
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="[default: every feed]")
    ] = None,
) -> None:
    """Download or read each feed again, whole. A feed that fails keeps its old list."""
    from vedette.qr.reputation.feeds.store import can_update, feed_names, update_feed
    from vedette.qr.reputation.home import StoreError

    failed = False
    for name in names or _or_say(feed_names(), "No feeds. Add one: vedette qr feeds import FILE"):
        try:
            if names or can_update(name):
                _tell(update_feed(name))
            else:
                typer.echo(f"{name}: kept, since it has no source to read again.")
        except StoreError as error:
            failed = True
            typer.echo(_safe(f"{name} was not updated. {error}"), err=True)
    raise typer.Exit(_SOME_FAILED if failed else 0)


@feeds.command("list")
def list_feeds(json: AsJson = False) -> None:
    """Show each feed with its size, age and source."""
    from json import dumps

    from vedette.qr.reputation.feeds.store import feed_names, open_feed, shown_source
    from vedette.qr.reputation.home import StoreError

    rows, failed = [], False
    for name in _or_say(feed_names(), "No feeds. Add one: vedette qr feeds import FILE"):
        try:
            heading = open_feed(name).heading
        except StoreError as error:
            failed = True
            typer.echo(_safe(error), err=True)
            continue
        entries, imported, source = heading.entries, heading.imported, shown_source(heading.source)
        if json:
            typer.echo(
                dumps({"name": name, "entries": entries, "imported": imported, "source": source})
            )
        else:
            rows.append((name, f"{entries:,}", imported[:16].replace("T", " "), source))
    _table(("Feed", "Entries", "Imported (UTC)", "From"), rows)
    raise typer.Exit(_SOME_FAILED if failed else 0)


@feeds.command("remove")
def remove_feeds(names: Annotated[list[str], Argument(metavar="NAME")]) -> None:
    """Delete feeds."""
    from vedette.qr.reputation.feeds.store import remove_feed

    for name in names:
        remove_feed(name)
        typer.echo(f"Removed {name}.")


@allow.command("add")
def add_allowed(domains: Domains) -> None:
    """Stop warning about these domains and their subdomains.

    A listed link there is still BLOCK.
    """
    from vedette.qr.reputation.vouching import allow_domains

    typer.echo(f"Allowed {', '.join(allow_domains(domains))}.")


@allow.command("remove")
def remove_allowed(domains: Domains) -> None:
    """Judge these domains like any other again."""
    from vedette.qr.reputation.vouching import disallow_domains

    typer.echo(f"Removed {', '.join(disallow_domains(domains))}.")


@allow.command("list")
def list_allowed() -> None:
    """Show the allowed domains, one a line."""
    from vedette.qr.reputation.home import home
    from vedette.qr.reputation.own import read_own

    for domain in _or_say(sorted(read_own(home().lists).allowed), "No allowed domains."):
        typer.echo(_safe(domain))


@brands.command("add")
def add_brand(
    name: Annotated[str, Argument(metavar="NAME", help='Such as "Acme Bank".')],
    domains: Domains,
    words: Annotated[
        list[str] | None,
        Option("--word", metavar="TEXT", help="Another word that stands for it. Repeatable."),
    ] = None,
) -> None:
    """Flag links that imitate a brand.

    Give all its domains, the main one first. They count as allowed.
    """
    from vedette.qr.reputation.vouching import protect_brand

    brand = protect_brand(name, domains, words or ())
    typer.echo(f"Protecting {brand.name}, by the words: {', '.join(brand.words)}.")


@brands.command("remove")
def remove_brand(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Stop protecting a brand."""
    from vedette.qr.reputation.vouching import drop_brand

    typer.echo(_safe(f"Removed {drop_brand(name).name}."))


@brands.command("list")
def list_brands() -> None:
    """Show your brands."""
    from vedette.qr.reputation.home import home
    from vedette.qr.reputation.own import read_own

    own = _or_say(list(read_own(home().lists).brands.values()), "No brands of your own.")
    rows = [(brand.name, " ".join(brand.words), " ".join(brand.domains)) for brand in own]
    _table(("Brand", "Words", "Domains"), rows)


@cache.command()
def stats(json: AsJson = False) -> None:
    """Show how full the cache is, and where it lies."""
    from json import dumps

    from vedette.qr.reputation.cache import Cache

    now = Cache().stats()
    told = f"{now.entries:,} of {now.max_entries:,} entries, {now.bytes:,} bytes, in {now.path}"
    typer.echo(dumps(vars(now)) if json else _safe(told))


@cache.command()
def clear() -> None:
    """Forget every stored verdict."""
    from vedette.qr.reputation.cache import Cache

    Cache().clear()
    typer.echo("The cache is empty.")


def _tell(imported: "Imported") -> None:
    entries, count = imported.entries, imported.count
    typer.echo(f"{imported.name}: {entries:,} {'entry' if entries == 1 else 'entries'}.")
    if count.skipped:
        told = f"Skipped {count.skipped:,} with no link or domain, such as: {count.first_skipped}"
        typer.echo(_safe(told), err=True)


def _safe(text: object) -> str:
    from vedette.cli.text import shown_name

    return shown_name(str(text))


def _or_say(items: list[T], if_none: str) -> list[T]:
    if not items:
        typer.echo(if_none, err=True)
    return items


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [[_safe(cell) for cell in row] for row in (header, *rows)] if rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())
