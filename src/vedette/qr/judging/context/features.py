"""What the context network sees: the words, the link's name, the picture and a few facts."""

from collections.abc import Sequence
from typing import NamedTuple

from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS
from vedette.qr.judging.tensors import Tensor, byte_rows, float_rows

WORD_BYTES = 512
LINK_BYTES = 48
TOKEN_BYTES = 16
"""The network makes a token of each stretch of this many bytes."""

FACTS = (
    "has_words",
    "has_link",
    "has_picture",
    "link_is_named",
    "link_is_the_brands",
    "link_is_a_strangers",
    "link_is_hidden",
    "link_is_checkout",
    "asks_credentials",
    "asks_payment",
    "is_urgent",
)

_NO_PICTURE = bytes(SURROUNDINGS_PIXELS**2)


class ContextView(NamedTuple):
    """The network's input for one sighting. Any of the first three may be empty."""

    words: bytes
    link: bytes
    picture: bytes
    facts: frozenset[str]


def view_of(words: str, host: str, picture: bytes, facts: set[str]) -> ContextView:
    """Encode `plain_words`, the host that the code opens, and its surroundings."""
    present = {"has_words": words, "has_link": host, "has_picture": picture}
    return ContextView(
        f" {words} ".encode()[:WORD_BYTES] if words else b"",
        host.removeprefix("www.").encode()[-LINK_BYTES:],
        picture,
        frozenset(facts | {name for name, value in present.items() if value}),
    )


def tensors(views: Sequence[ContextView]) -> dict[str, Tensor]:
    """`words` and `link` are (views, length) bytes, `picture` is (views, side, side) bytes and
    `facts` (views, facts). No view's result depends on the others."""
    side = SURROUNDINGS_PIXELS
    pictures = b"".join(view.picture or _NO_PICTURE for view in views)
    return {
        "words": byte_rows([view.words for view in views], TOKEN_BYTES),
        "link": byte_rows([view.link for view in views], TOKEN_BYTES),
        "picture": Tensor("uint8", (len(views), side, side), pictures),
        "facts": float_rows([[name in view.facts for name in FACTS] for view in views]),
    }
