import json
from dataclasses import replace
from random import Random

import pytest

from tests.cli.running import vedette
from vedette.core.errors import DataError
from vedette.training.recipes.qr.search import SEARCH
from vedette.training.recipes.qr.settings import Settings
from vedette.training.settings import read_settings

TINY = {"cnn_epochs": 1, "cnn_channels": 8, "gram_epochs": 1, "gram_bits": 12, "scenes": 50}


def write_table(path, test_rows=0):
    """Synthetic links: gardens are phishing, and a tenth of the labels are wrong."""
    random, lines = Random(0), ["url,label,split"]
    for number, split in enumerate(["train"] * 200 + ["val"] * 200 + ["test"] * test_rows):
        name = f"{random.getrandbits(24):x}-{('harbour', 'garden')[number % 2]}"
        lines.append(f"https://{name}.example/,{number % 2 ^ (random.random() < 0.1)},{split}")
    path.write_text("\n".join(lines))
    return path


def test_the_space_holds_the_defaults():
    for name, span in SEARCH.space.items():
        assert span._contains(getattr(Settings(), name)), name


def test_scores_depend_on_the_settings_and_never_on_test_rows(tmp_path):
    def scores(table, settings):
        reports = []
        final = SEARCH.prepare(table, settings, 150)(settings, reports.append)
        return [*reports, final]

    plain, with_test = write_table(tmp_path / "a.csv"), write_table(tmp_path / "b.csv", 300)
    tiny = Settings(**TINY)
    first = scores(plain, tiny)
    assert len(first) == 3
    assert scores(with_test, tiny) == first
    assert scores(plain, replace(tiny, linear_rate=1e-6, bag_rate=1e-6, cnn_rate=1e-6)) != first


def test_too_small_a_sample_is_refused(tmp_path):
    with pytest.raises(DataError, match="Raise --rows"):
        SEARCH.prepare(write_table(tmp_path / "links.csv"), Settings(), 1)


def test_tune_writes_the_settings_for_train(tmp_path):
    (tmp_path / "tiny.json").write_text(json.dumps(TINY))
    table, out = write_table(tmp_path / "links.csv"), tmp_path / "out"
    done = vedette(
        "qr", "tune", table, "--out", out, "--trials", 2, "--settings", tmp_path / "tiny.json"
    )
    assert done.returncode == 0, done.stderr
    assert "[2/2]" in done.stderr
    assert f"vedette qr train {table} --settings {out / 'settings.json'}" in done.stdout
    assert json.loads((out / "settings.json").read_text()).keys() == {*TINY, *SEARCH.space}
    assert read_settings(out / "settings.json", Settings).cnn_channels == 8
