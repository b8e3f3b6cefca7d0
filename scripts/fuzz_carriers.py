"""Mutates the synthetic test files, and reports what `unpack` does not handle.

    python -m scripts.fuzz_carriers [--seconds 60] [--seed 1] [--only mail/] [--out runs/fuzz]

A finding is an exception other than `InputError`, a file that takes too long, or a mistake in our
own code that was passed off as a damaged file. Each is saved once. Needs the `[dev]` extra.
"""

import argparse
import faulthandler
import io
import random
import re
import sys
import time
import traceback
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from tests.qr.carriers.kinds import KINDS
from tests.qr.carriers.synthetic import archive
from vedette.core.errors import InputError
from vedette.core.limits import Limits
from vedette.qr.carriers import damage
from vedette.qr.carriers.parts import Picture
from vedette.qr.carriers.unpack import unpack

SLOW_SECONDS = 3
NUMBERS = (b"0", b"-1", b"0.00001", b"1e999", b"65535", b"9999999", b"9" * 30, b"nan", b"")
WORDS = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x01\0\0\0", b"\xff\xff")


def mutate(content: bytes, rng: random.Random) -> bytes:
    """One random edit. In a ZIP it mostly goes into a member, past the compression."""
    if content.startswith(b"PK") and rng.random() < 0.6:
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(content)) as reader:
            files = {name: reader.read(name) for name in reader.namelist()}
            name = rng.choice(list(files))
            return archive(files | {name: mutate(files[name], rng)})
    # Headers, where most of the parsing happens, are near the start.
    start = int(len(content) * rng.random() ** rng.choice((1, 3)))
    head, tail, other = content[:start], content[start:], rng.choice(list(KINDS.values()))
    word, length = rng.choice(WORDS), rng.choice((1, 2, 8, 40, 300))
    edits = (
        lambda: head,
        lambda: head + tail[length:],
        lambda: head + rng.randbytes(1) + tail[1:],
        lambda: head + word + tail[len(word) :],
        lambda: head + tail[:length] * rng.choice((2, 50, 3000)) + tail,
        lambda: head + other[rng.randrange(len(other)) :][:length] + tail,
        lambda: head + re.sub(rb"\d+", rng.choice(NUMBERS), tail, count=rng.choice((0, 1, 1))),
    )
    return rng.choice(edits)()


def where(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name} {frame.lineno}"


@contextmanager
def watching(findings: list[str]) -> Iterator[None]:
    """Note the errors that our own lines raise and `damage.parsing` would explain away."""
    original = damage.damaged

    def spy(kind: str) -> InputError:
        error = sys.exception()
        if error and "carriers" in traceback.extract_tb(error.__traceback__)[-1].filename:
            findings.append(f"hidden {where(error)}")
        return original(kind)

    with mock.patch.object(damage, "damaged", spy):
        yield


def examine(content: bytes) -> list[str]:
    """The findings for one file."""
    findings: list[str] = []
    start = time.process_time()
    try:
        with watching(findings), suppress(InputError):
            for part in unpack(content, Limits(max_seconds=2 * SLOW_SECONDS)):
                if isinstance(part, Picture) and part.text == "":
                    findings.append("empty text")
    except Exception as error:  # noqa: BLE001 - Finding these is the point.
        findings.append(f"escaped {where(error)}")
    return findings + ["slow"] * (time.process_time() - start > SLOW_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a pattern for the kinds to start from")
    parser.add_argument("--out", type=Path, default=Path("runs/fuzz"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    rng, kinds = (
        random.Random(options.seed),
        [kind for kind in KINDS if re.search(options.only, kind)],
    )
    seen, n_files, deadline = set(), 0, time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        content = KINDS[kind := rng.choice(kinds)]
        for _ in range(rng.randint(1, 3)):
            content = mutate(content, rng)[:2_000_000]
        # If native code crashes or hangs, this file is the one that did it.
        (options.out / "last").write_bytes(content)
        faulthandler.dump_traceback_later(10 * SLOW_SECONDS, exit=True)
        n_files += 1
        for finding in examine(content):
            name = f"slow {kind}" if finding == "slow" else finding
            if name not in seen:
                seen.add(name)
                (options.out / re.sub(r"\W+", "-", name)).write_bytes(content)
                print(f"{name} (from {kind})", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(f"{n_files:,} files, {len(seen)} findings")
    sys.exit(bool(seen))


if __name__ == "__main__":
    main()
