"""Reads HTML: what it draws, the pictures it holds, and whether it relies on remote ones."""

import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from vedette.core.errors import InputError
from vedette.qr.carriers import remote
from vedette.qr.carriers.damage import contained, parsing
from vedette.qr.carriers.drawn import glyphs, mosaic
from vedette.qr.carriers.drawn.slices import Patchwork, Slice, patchworks
from vedette.qr.carriers.embedded import embedded_files, from_data_uri
from vedette.qr.carriers.markup import css, htmltree
from vedette.qr.carriers.markup.layout import Box, Layout
from vedette.qr.carriers.pictures.images import WORKING_PIXELS, is_animated, open_picture
from vedette.qr.carriers.scope import Findings, Part, Scope

# An element that says nothing, or a run of text that sits right against the next.
_PIECE = re.compile(
    r"<\w[^<>]*+>\s*+(?:<(?:br|img)[^<>]*+>|(&nbsp;|[^<\s])(?>\1|\s)*+)?</|</(?:span|font)><[sf]"
)
_ADDRESSED = {"img": "src", "input": "src", "embed": "src", "iframe": "src", "object": "data"}
_WITH_ADDRESS = ",".join(f"{tag}[{name}]" for tag, name in _ADDRESSED.items())
_MAX_ICON_CHARACTERS = 300  # Too little SVG to draw a code with.
_MAX_SYMBOL_CHARACTERS = 1000  # The same for a page's library of icons.
_MAX_PLACEHOLDER_BYTES = 45  # A picture of one pixel, which is often not even well formed.
# HTML allows names that XML does not, or only with a namespace: `@click`, `inkscape:label`.
_FOREIGN_ATTRIBUTE = re.compile(r' (?!xlink:href=|[a-zA-Z][\w-]*+=)[^\s"<>=]++="[^"]*+"')
_PREFIXED_TAG = re.compile(r"(</?\w++):")
_MIN_CODE_PIXELS = 40
_TRACKER_PIXELS = 3
_MAX_ICONS = 6  # More small pictures than this could be the slices of a code.


def read(content: bytes, scope: Scope) -> Findings:
    """A web page that is a file of its own."""
    yield from WebPage(content, {}).examine(scope.beside(lambda: htmltree.visible_text(content)))


class WebPage:
    """One HTML document, and the files that came with it, by the address it calls them."""

    def __init__(self, markup: str | bytes, files: Mapping[str, bytes]) -> None:
        self._tree = htmltree.parse(markup)
        self._source = self._tree.html or ""
        """The markup with its entities and tags in one spelling."""
        if (resolved := css.with_variables(self._source)) != self._source:
            self._tree, self._source = htmltree.parse(resolved), resolved
        self._files = files
        self._sizes: dict[str, tuple[bytes, tuple[int, int]] | None] = {}
        self.slices: set[bytes] = set()
        """Pictures that were read as part of a larger one."""

    def examine(self, scope: Scope) -> Findings:
        """Everything that the page shows, except `files` that it shows whole."""
        shows_own = False
        for drawing in contained(self.drawings(scope), scope, "web page"):
            shows_own = True
            yield drawing
        seen: set[bytes] = set()
        for content in self._inline_files():
            if (
                len(content) > _MAX_PLACEHOLDER_BYTES
                and content not in self.slices
                and (digest := hashlib.sha256(content).digest()) not in seen
            ):
                seen.add(digest)
                yield Part(content, scope.at(f"inline file {len(seen)}"))
        if hints := list(self._remote_hints()):
            shows_own = shows_own or bool(seen) or any(map(self._is_local, self._addresses))
            yield from remote.unloaded_pictures(hints, scope, shows_own=shows_own)
        if self._tree.css_first("script:not([type*=json])") is not None:
            yield from remote.unrun_scripts(scope, has_canvas=bool(self._tree.tags("canvas")))

    def drawings(self, scope: Scope) -> Findings:
        """What only appears once the page is laid out: cells, characters and joined slices."""
        pieces = itertools.islice(_PIECE.finditer(self._source), mosaic.MIN_MARKS, None)
        draws = next(pieces, None) is not None or glyphs.may_draw(self._tree.text())
        if not draws and sum(map(self._is_local, self._addresses)) < 2:
            return
        root = Layout(self._tree, lambda address: self._measure(address, scope), scope.budget).root
        if draws:
            yield from mosaic.pictures(root.marks(), scope)
        for patchwork in patchworks(self._slices(root)):
            yield from contained(self._sew(patchwork, scope), scope, "picture")

    def _sew(self, patchwork: Patchwork, scope: Scope) -> Findings:
        yield scope.at("joined pictures").picture(patchwork.sew(scope))
        self.slices.update(patchwork.shown_in_full())

    def _slices(self, root: Box) -> Iterator[Slice]:
        for left, top, box in root.walk():
            known = box.source is not None and self._sizes[box.source]
            if known and left + box.width > left and top + box.height > top:
                yield Slice(*known, (left, top, left + box.width, top + box.height))

    def _measure(self, address: str, scope: Scope) -> tuple[int, int] | None:
        """The size of a still picture that came with the page. Others are read on their own."""
        if address not in self._sizes:
            self._sizes[address] = None
            content = self._attached(address) or from_data_uri(address) or b""
            try:
                with parsing("picture"):
                    image = open_picture(content, scope.limits)
                    if not is_animated(image) and image.width * image.height <= WORKING_PIXELS:
                        self._sizes[address] = content, image.size
            except InputError:
                return None
        known = self._sizes[address]
        return known[1] if known else None

    def _attached(self, address: str) -> bytes | None:
        address = re.sub("(?i)^cid:", "cid:", address.strip())
        return self._files.get(address) or self._files.get(unquote(address))

    def _is_local(self, address: str) -> bool:
        return address.lstrip()[:5].lower() == "data:" or self._attached(address) is not None

    @cached_property
    def _backgrounds(self) -> list[str]:
        tree = self._tree
        styles = [node.attrs.get("style") or "" for node in tree.css("[style*='url(' i]")]
        styles += [css.without_at_rules(node.text()) for node in tree.tags("style")]
        attributes = [node.attrs.get("background") or "" for node in tree.css("[background]")]
        return [*attributes, *(address for style in styles for address in css.urls(style))]

    @cached_property
    def _addresses(self) -> list[str]:
        nodes = self._tree.css(_WITH_ADDRESS)
        return [
            *(node.attrs.get(_ADDRESSED[node.tag or ""]) or "" for node in nodes),
            *self._backgrounds,
        ]

    def _inline_files(self) -> Iterator[bytes]:
        yield from filter(None, map(from_data_uri, self._addresses))
        drawings = self._tree.tags("svg")
        nested = {node.mem_id for node in self._tree.css("svg svg")} if drawings else set()
        for node in drawings:
            if node.mem_id not in nested and len(markup := node.html or "") > _MAX_ICON_CHARACTERS:
                yield self._standalone_svg(markup)
        # One drawing may show a symbol that another defines.
        for node in self._tree.css("svg symbol") if drawings else ():
            if len(markup := node.html or "") > _MAX_SYMBOL_CHARACTERS:
                yield self._standalone_svg(re.sub(r"(?<=[</])symbol\b", "svg", markup))
        for node in self._tree.css("iframe[srcdoc]"):
            yield b"<html>" + (node.attrs.get("srcdoc") or "").encode()
        yield from embedded_files(self._source)

    def _standalone_svg(self, markup: str) -> bytes:
        """An inline drawing as XML. HTML implies its namespaces and lends it its style sheets."""
        markup = _PREFIXED_TAG.sub(r"\1-", _FOREIGN_ATTRIBUTE.sub("", markup))
        tag, _, rest = markup.replace("&nbsp;", "&#160;").partition(">")
        tag = re.sub(r'\sxmlns(?::xlink)?="[^"]*"', "", tag)
        namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        return f"{tag} {namespaces}><style>{self._sheet}</style>{rest}".encode()

    @cached_property
    def _sheet(self) -> str:
        sheet = "".join(node.text() for node in self._tree.tags("style"))
        return css.without_at_rules(sheet).replace("&", "&amp;").replace("<", "&lt;")

    def _remote_hints(self) -> Iterator[str]:
        """The address and label of each missing picture that is large enough to show a code."""
        n_small = 0
        for node in self._tree.css(f"{_WITH_ADDRESS},img[srcset]"):
            attributes = node.attributes
            address = attributes.get(_ADDRESSED[node.tag or ""]) or attributes.get("srcset")
            if not address or self._is_local(address):
                continue
            style = {**attributes, **css.own_style(node)}
            sides = [
                side
                for name in ("width", "height")
                if (side := css.length(style.get(name))) is not None
            ]
            hint = f"{address} {attributes.get('alt') or ''}"
            if min(sides, default=_MIN_CODE_PIXELS) >= _MIN_CODE_PIXELS:
                yield hint
            else:
                n_small += min(sides) > _TRACKER_PIXELS
        if n_small > _MAX_ICONS:
            yield "slices"
        yield from (a for a in self._backgrounds if a and a[0] != "#" and not self._is_local(a))
