"""Reads any recipe's settings from a flat JSON object."""

import json
import sys
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vedette.core.errors import DataError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

S = TypeVar("S", bound="DataclassInstance")

_MAY_BE_ZERO = ("seed", "share", "dropout", "decay")


def read_settings(path: Path, cls: type[S]) -> S:
    """The defaults of a frozen dataclass, overridden by the JSON object in `path`.

    A value must be of its default's kind: bool, int, float, str or a tuple of str. A number must be
    positive. It may be zero if its default is, or if its name ends in seed, share, dropout or
    decay. For any other rule, raise `ValueError` in the class's `__post_init__`.
    """
    return cls(**read_overrides(path, cls))


def read_overrides(path: Path, cls: type[S]) -> dict[str, Any]:
    """Only the settings that the file names, checked as for `read_settings`."""
    try:
        given = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise DataError(f"Cannot read settings from {path}: {error}") from error
    defaults = cls()
    names = [field.name for field in fields(defaults)]
    if not isinstance(given, dict):
        raise DataError(f"{path} must be a JSON object with keys among: {', '.join(names)}.")
    for name, value in given.items():
        if name not in names:
            raise DataError(f"{path}: {name!r} is none of the settings: {', '.join(names)}.")
        default = getattr(defaults, name)
        if not _fits(value, default, may_be_zero=default == 0 or name.endswith(_MAY_BE_ZERO)):
            raise DataError(
                f"{path}: {json.dumps(value)} will not do for {name}, "
                f"whose default is {json.dumps(default)}."
            )
        given[name] = type(default)(value)
    try:
        cls(**given)
    except ValueError as error:
        raise DataError(f"{path}: {error}") from error
    return given


def _fits(value: object, default: object, *, may_be_zero: bool) -> bool:
    if isinstance(default, tuple):
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if isinstance(default, bool | str) or isinstance(value, bool):
        return type(value) is type(default)
    if not isinstance(value, int | float) or not isinstance(default, type(value) | float):
        return False
    return 0 < value <= sys.float_info.max or (may_be_zero and value == 0)
