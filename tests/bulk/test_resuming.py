import os
import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.bulk.running import ended, fill, lines_in, printed, start, stored, toy, wait_for
from vedette.bulk import journal
from vedette.bulk.tally import Tally
from vedette.core.bundle import shipped_folder
from vedette.core.errors import VedetteError


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_each_input_is_reported_once_however_often_the_run_is_killed(tmp_path, form):
    files = {f"m{number:03}": "one+two" for number in range(150)}
    whole = {"b": "bad", "m070.rows": "x\n" * 150} | files
    # Each run can get no further than the next of these, so it is always killed midway.
    stops = {"m050": "hang", "m070.rows": "x\n" * 100 + "hang\n", "m120": "hang"}
    folder, out, rng = fill(tmp_path / "in", whole | stops), tmp_path / "out", random.Random(form)
    # The pause keeps a chunk, whose reports a stop holds back, to a dozen inputs.
    command = [folder, "--out", out, "--out-format", form, "--pause", 0.004, "--workers", 2]
    for turn, stop in enumerate(stops):
        with start(*command, "--json") as process:
            reported = [process.stdout.readline() for _ in range(rng.randint(50, 70))]
            process.kill()
        assert all(reported)
        fill(folder, {f"a{turn}": "x", stop: whole[stop]})
    done = toy(*command)
    assert "Resuming" in done.stderr
    assert "454 inputs: 1 ALERT, 453 CLEAR" in done.stderr
    assert (done.returncode, done.stdout) == (3, "")
    expected = printed(toy(folder, "--json"))
    assert sorted(stored(out), key=repr) == sorted(expected, key=repr)


def test_only_what_is_new_or_changed_is_scanned_however_the_path_is_spelled(tmp_path):
    folder = fill(tmp_path / "in", {"a": "x", "b": "half", "c.rows": "x\n", "d/1.frame": "f"})
    options = ["--out", folder / "out", "--trace", tmp_path / "trace", "--json"]
    assert toy(folder, folder / "a", *options).returncode == 0
    assert len(stored(folder / "out")) == 4
    scans = len(lines_in(tmp_path / "trace"))
    fill(folder, {"b": "bad", "c.rows": "x\ny\n", "d/other": "z"})
    (tmp_path / "link").symlink_to(folder)
    again = toy(f"{tmp_path}/./link/", *options)
    assert [report["details"]["is"] for report in printed(again)] == ["bad", "y", "z"]
    assert len(lines_in(tmp_path / "trace")) == scans + 3
    finished = toy(folder, *options)
    assert (finished.returncode, finished.stdout, len(stored(folder / "out"))) == (3, "", 6)


def test_other_options_or_another_model_are_refused(tmp_path):
    folder, out = fill(tmp_path / "in", {"a": "x"}), tmp_path / "out"
    model = shutil.copytree(shipped_folder("ddos"), tmp_path / "model")
    assert toy(folder, "--out", out, "--password", "hunter2").returncode == 0
    assert toy(folder, "--out", out, "--password", "hunter2", "--model", model).returncode == 0
    manifest = model / "manifest.json"
    manifest.write_text(manifest.read_text().replace("{", '{"other": 1,', 1))
    done = toy(folder, "--out", out, "--pause", 5, "--model", model, "--out-format", "parquet")
    assert done.returncode == 2
    for told in ("pause was 0.0 and is now 5.0", "model was", "out-format was", "passwords was"):
        assert told in done.stderr
    assert all(b"hunter2" not in file.read_bytes() for file in out.iterdir())


def test_results_appear_during_a_slow_input_and_a_second_run_is_kept_out(tmp_path):
    folder, out = fill(tmp_path / "in", {"a": "x", "b": "hang"}), tmp_path / "out"
    with start(folder, "--out", out) as process:
        try:
            wait_for(lambda: stored(out), process)
            assert "Another run" in toy(folder, "--out", out).stderr
        finally:
            process.terminate()
        ended(process)


def test_a_folder_of_other_files_or_a_later_format_is_left_alone(tmp_path):
    def resume(folder):
        with journal.open_journal(folder, "jsonl", {}, Tally()):
            pass

    with pytest.raises(VedetteError, match="holds other files"):
        resume(fill(tmp_path, {"mine": ""}))
    resume(tmp_path / "out")
    with closing(sqlite3.connect(tmp_path / "out" / journal.DATABASE)) as base, base:
        base.execute("UPDATE run SET version = 2")
    with pytest.raises(VedetteError, match="upgrade"):
        resume(tmp_path / "out")


def test_a_name_that_is_not_utf8_reaches_parquet(tmp_path):
    folder = fill(tmp_path / "in", {os.fsdecode(b"caf\xe9"): "x"})
    toy(folder, "--out", tmp_path / "out", "--out-format", "parquet")
    assert [Path(report["input"]).name for report in stored(tmp_path / "out")] == ["caf\\udce9"]


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_results_are_private_in_a_folder_that_is_open_to_all(tmp_path, form):
    folder, out = fill(tmp_path / "in", {"a": "x"}), tmp_path / "out"
    out.mkdir()
    out.chmod(0o755)
    earlier = os.umask(0)
    try:
        toy(folder, "--out", out, "--out-format", form)
    finally:
        os.umask(earlier)
    modes = {path.name: path.stat().st_mode & 0o777 for path in out.iterdir()}
    assert modes == {"_progress.db": 0o600, f"part-000001.{form}": 0o600}


def test_a_part_that_was_only_renamed_is_reported_under_its_new_name(tmp_path):
    out, archive = tmp_path / "out", tmp_path / "class.zip"
    command = [sys.executable, "-m", "vedette", "essay", "scan", archive, "--out", out]
    for names in (["al.txt", "bo.txt"], ["al.txt", "bonnie.txt"]):
        with zipfile.ZipFile(archive, "w") as opened:
            for name in names:
                opened.writestr(name, "A short essay.")
        subprocess.run(command, capture_output=True, check=False)
    reported = [report["input"].rpartition(" > ")[2] for report in stored(out)]
    assert reported == ["al.txt", "bonnie.txt"]
