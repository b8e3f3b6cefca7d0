"""Draws SVG, after taking out everything that points outside the file."""

import io
import math
import re
from base64 import b64encode
from xml.etree.ElementTree import Element, tostring

import resvg_py
from PIL import Image

from vedette.core.errors import InputError
from vedette.core.xmlnames import local_name
from vedette.qr.carriers import remote, text
from vedette.qr.carriers.damage import damaged, parsing
from vedette.qr.carriers.drawn import glyphs
from vedette.qr.carriers.embedded import embedded_files, from_data_uri
from vedette.qr.carriers.formats import tidied
from vedette.qr.carriers.markup import css, xmltree
from vedette.qr.carriers.pictures.flatten import flatten
from vedette.qr.carriers.pictures.images import is_animated, open_picture
from vedette.qr.carriers.scope import Findings, Part, Scope

_NAMESPACE = "{http://www.w3.org/2000/svg}"
_DRAWABLE = ("PNG", "JPEG", "GIF", "WEBP")
# One line of these can keep the renderer busy for hours, so they are made to do nothing.
_SLOW_FILTERS = ("feMorphology", "feConvolveMatrix", "feTurbulence")
_ZOOM = 3
_MIN_SIDE, _MAX_SIDE = 600, 3000


def read(content: bytes, scope: Scope) -> Findings:
    """The drawing, and what the renderer leaves out of it: text, HTML and inner drawings."""
    # Latin-1 keeps every byte as it is, whatever encoding the file declares.
    root = xmltree.parse(css.with_variables(tidied(content).decode("latin-1")).encode("latin-1"))
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _NAMESPACE + element.tag
        if local_name(element.tag) in _SLOW_FILTERS:
            element.tag = f"{_NAMESPACE}feOffset"
    lines = "\n".join(
        line for element in root.iter(f"{_NAMESPACE}text") for line in _lines(element)
    )
    scope = scope.beside(glyphs.prose(lines))
    addresses, files = _detach(root, scope)
    yield scope.picture(*_render(root))
    yield from text.drawings(lines, scope)
    scripts = ["".join(script.itertext()) for script in root.iter(f"{_NAMESPACE}script")]
    files += embedded_files("\0".join(scripts))
    files += map(_as_html, root.iter(f"{_NAMESPACE}foreignObject"))
    for number, file in enumerate(files, start=1):
        yield Part(file, scope.at(f"inline file {number}"))
    if addresses:
        yield from remote.unloaded_pictures(addresses, scope, shows_own=True)
    elif scripts:
        yield from remote.unrun_scripts(scope)


def _lines(element: Element) -> list[str]:
    rows = [span for span in element if "y" in span.attrib or "dy" in span.attrib]
    return ["".join(row.itertext()) for row in rows or [element]]


def _detach(root: Element, scope: Scope) -> tuple[list[str], list[bytes]]:
    """Remove every reference that is not safe to draw: the renderer would open local files.

    Returns the addresses of the pictures outside the file, and the files inside it that were
    taken out to be read on their own.
    """
    addresses, files = [], []
    for element in root.iter():
        shows_picture = local_name(element.tag) in ("image", "feImage")
        for key, address in list(element.items()):
            # To an image, even "#name" is the name of a file.
            if local_name(key) != "href" or (address.startswith("#") and not shows_picture):
                continue
            del element.attrib[key]
            file = from_data_uri(address)
            if file is None:
                addresses += [address] * shows_picture
            elif shows_picture and (kind := _drawable(file, scope)):
                element.set("href", f"data:image/{kind};base64,{b64encode(file).decode()}")
            else:
                files.append(file)
    return addresses, files


def _drawable(file: bytes, scope: Scope) -> str | None:
    """The kind of a picture that the renderer decodes, if it is small enough to be left to it."""
    try:
        with parsing("picture"):
            image = open_picture(file, scope.limits)
            if image.format not in _DRAWABLE or is_animated(image) or max(image.size) > _MAX_SIDE:
                return None
            image.load()  # The renderer would leave out a damaged picture without a word.
    except InputError:
        return None
    scope.budget.spend(4 * image.width * image.height)
    return str(image.format).lower()


def _render(root: Element) -> tuple[Image.Image, float]:
    """The drawing, and its own pixels per pixel of that."""
    view = [css.length(number) for number in re.split(r"[\s,]+", root.get("viewBox", "").strip())]
    view_width, view_height = view[2:] if len(view) == 4 else (None, None)
    width = css.length(root.get("width")) or view_width or _MIN_SIDE
    height = css.length(root.get("height")) or view_height or _MIN_SIDE
    if width <= 0 or height <= 0:
        raise damaged("SVG picture")
    if not (view_width and view_height):
        root.set("viewBox", f"0 0 {width} {height}")
    # Detail is in the units of the view box as often as in those of the page.
    side = _ZOOM * max(width, height, view_width or 0)
    zoom = min(max(side, _MIN_SIDE), _MAX_SIDE) / max(width, height)
    root.set("width", str(math.ceil(width * zoom)))
    root.set("height", str(math.ceil(height * zoom)))
    try:
        png = resvg_py.svg_to_bytes(tostring(root, "unicode"), skip_system_fonts=True, dpi=96)
    except BaseException as error:
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise damaged("SVG picture") from error
        raise
    return flatten(Image.open(io.BytesIO(png), formats=["PNG"])), 1 / zoom


def _as_html(foreign: Element) -> bytes:
    for element in foreign.iter():
        element.tag = local_name(element.tag)
    return b"<html>" + tostring(foreign, method="html")
