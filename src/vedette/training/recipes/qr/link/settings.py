"""The recipe's settings. The defaults train the shipped model."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

from vedette.core.errors import DataError


@dataclass(frozen=True)
class Settings:
    """What `--settings` may override."""

    seed: int = 0
    cnn_epochs: int = 5
    cnn_channels: int = 128
    gram_epochs: int = 5
    gram_bits: int = 20
    """The largest n-gram table has 2 to this power rows, 20 at most; the others shrink with it."""
    half_life_years: float = 2.0
    """Phishing this much older than the newest is drawn half as often."""
    synthetic_share: float = 0.08
    """Synthetic honest links in an epoch, as a share of the real honest ones."""
    honest_hosts_share: float = 1.0
    """The same for `--honest-hosts`."""
    catch_up: bool = True
    """End with a pass that adds the validation split's phishing, which is the newest."""
    popular_by_construction: tuple[str, ...] = ("crux_origin",)
    """Sources drawn from a popularity list, whose popularity must teach the model nothing."""


def read_settings(path: Path) -> Settings:
    """Settings from a JSON object."""
    try:
        given = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read settings from {path}: {error}") from error
    defaults = {field.name: field.default for field in fields(Settings)}
    if not isinstance(given, dict) or given.keys() - defaults.keys():
        raise DataError(f"{path} must be a JSON object with keys among: {', '.join(defaults)}.")
    for name, value in given.items():
        default = defaults[name]
        if isinstance(default, tuple) and isinstance(value, list):
            given[name] = tuple(map(str, value))
        elif not _fits(value, default, may_be_zero=name == "seed" or name.endswith("_share")):
            raise DataError(
                f"{path}: {value!r} will not do for {name}, whose default is {default}."
            )
    return Settings(**given)


def _fits(value: object, default: object, *, may_be_zero: bool) -> bool:
    if isinstance(default, bool) or isinstance(value, bool):
        return type(value) is type(default)
    if not isinstance(value, int | float) or not isinstance(default, type(value) | float):
        return False
    return value > 0 or (may_be_zero and value == 0)
