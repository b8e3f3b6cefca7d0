import io
import os
from pathlib import Path

from vedette.core.inputs import Input, read_file, read_limited, walk


def test_a_folder_gives_every_file_below_it_in_order(tmp_path):
    for name in ("b/z.png", "b/.hidden", "a.png", "c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    found = [Path(path).relative_to(tmp_path).as_posix() for path in walk([tmp_path])]
    assert found == ["a.png", "b/.hidden", "b/z.png", "c.png"]


def test_an_empty_folder_and_a_pipe_are_reported_and_not_opened(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "full").mkdir()
    os.mkfifo(tmp_path / "full" / "pipe")
    found = list(walk([tmp_path / "empty", tmp_path / "full"]))
    assert all(isinstance(item, Input) for item in found)
    assert [item.content.code for item in found] == ["input.empty", "input.cannot_open"]


def test_a_missing_file_names_its_cause(tmp_path):
    assert read_file(tmp_path / "gone.png", 10).content.code == "input.not_found"


def test_reading_stops_soon_after_the_limit():
    stream = io.BytesIO(bytes(10_000_000))
    assert read_limited(stream, 100).code == "input.too_large"
    assert stream.tell() < 2_000_000
    assert read_limited(io.BytesIO(b"x" * 100), 100) == b"x" * 100


def test_a_folder_that_is_sorted_on_disk_keeps_its_order(tmp_path, monkeypatch):
    for name in ("b", "é", "a b", "Z", "a/x", "10", "9", "字"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    expected = list(walk([tmp_path]))
    monkeypatch.setattr("vedette.core.inputs._NAMES_IN_MEMORY", 3)
    assert list(walk([tmp_path])) == expected
    assert len(expected) == 8
