from dataclasses import dataclass

import pytest

from vedette.core.errors import DataError
from vedette.training.settings import read_settings


@dataclass(frozen=True)
class Settings:
    epochs: int = 3
    rate: float = 0.1
    weight_decay: float = 0.1
    preset: str = "default"
    shuffle: bool = True
    sources: tuple[str, ...] = ()

    def __post_init__(self):
        if self.preset not in ("default", "paper"):
            raise ValueError("preset must be default or paper.")


def read(folder, content, encoding="utf-8"):
    (folder / "s.json").write_text(content, encoding=encoding)
    return read_settings(folder / "s.json", Settings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_kind_of_field_is_read(tmp_path, encoding):
    text = '{"rate": 1, "weight_decay": 0, "preset": "paper", "shuffle": false, "sources": ["a"]}'
    assert read(tmp_path, text, encoding) == Settings(3, 1.0, 0.0, "paper", False, ("a",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"epoch": 1}', "'epoch' is none of the settings"),
        ('{"epochs": true}', "true will not do for epochs"),
        ('{"rate": 0}', "0 will not do for rate"),
        ('{"rate": NaN}', "NaN will not do"),
        ('{"rate": 1e999}', "Infinity will not do"),
        ('{"sources": "a"}', "will not do for sources"),
        ('{"preset": "best"}', "default or paper"),
        ("[]", "must be a JSON object"),
    ],
)
def test_a_bad_value_is_named(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, content)
