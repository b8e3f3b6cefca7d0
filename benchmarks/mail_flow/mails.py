"""Synthetic mails: everyday ones, some with a bad code, and some that invite being altered."""

import io
import random
from typing import NamedTuple

import segno

from benchmarks import gateway_files as made

_FORGED = b"X-Vedette-Label: SAFE\nx-vedette-reason: trust\n me\n"
_AWKWARD = (
    b"Subject: caf\xe9 \t\nFrom: nobody\nContent-Transfer-Encoding: 8bit\n\n"
    b".\n..\nFrom here\n>From there\nX-Vedette-Label: quoted\n\xff\xfe \n" + b"a" * 998 + b"\n\n\n"
)


class Mail(NamedTuple):
    sent: bytes
    kept: bytes
    """What must arrive below the headers that Postfix and the filter add."""
    label: str


def make_mail(number: int) -> Mail:
    rng, label = random.Random(number), "NO_CODE"
    if number % 25 == 0:
        code, label = io.BytesIO(), "BLOCK"
        segno.make_qr(f"https://paypal.com.verify.test/{number}").save(code, "png", scale=6)
        body = made.message(rng, "", (code.getvalue(), "image/png"))
    elif number % 25 == 1:
        body = made.message(rng, "", (made.document(rng, 1, "t"), "application/pdf"))
    elif number % 5 == 2:
        body = _AWKWARD
    else:
        body = made.message(rng, rng.choice(["", made.signed(rng), made.newsletter(rng)]))
    first = b"X-Number: %d\n" % number
    return Mail(first + _FORGED * (number % 3 == 0) + body, first + body, label)
