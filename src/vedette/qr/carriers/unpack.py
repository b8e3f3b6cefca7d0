"""From the bytes of one input to every picture in it, however deeply it is wrapped."""

from collections.abc import Iterator, Sequence

from vedette.core.errors import InputError
from vedette.core.limits import DEFAULT_LIMITS, Limits
from vedette.qr.carriers.damage import parsing
from vedette.qr.carriers.formats import identify
from vedette.qr.carriers.parts import Gap, Picture
from vedette.qr.carriers.scope import PART_BYTES, Budget, BudgetSpentError, Part, Scope


def unpack(
    content: bytes, limits: Limits = DEFAULT_LIMITS, passwords: Sequence[str] = ()
) -> Iterator[Picture | Gap]:
    """Yield the pictures of an input one at a time, and a gap for each part left unexamined.

    Raises `InputError`, in place of the first item, if the input cannot be read at all. An input
    that was read and holds nothing that could be a code yields nothing.
    """
    if not content:
        raise InputError("input.empty", "The file is empty.")
    scope = Scope(Budget(limits), passwords)
    scope.check_size(len(content))
    started = False
    try:
        for found in _read(content, scope):
            started = True
            yield found
    except BudgetSpentError as spent:
        yield Gap((), spent.reason)
    except InputError as error:
        if not started:
            raise
        yield scope.gap(error.code, error.message)


def _read(content: bytes, scope: Scope) -> Iterator[Picture | Gap]:
    file_format = identify(content)
    with parsing(file_format.name):
        for found in file_format.read(content, scope):
            if isinstance(found, Part):
                yield from _read_part(found)
            else:
                yield found


def _read_part(part: Part) -> Iterator[Picture | Gap]:
    part.scope.budget.spend(PART_BYTES + len(part.content))
    try:
        if part.content:
            yield from _read(part.content, part.scope.deeper())
    except InputError as error:
        yield part.scope.gap(error.code, error.message)
