import os
import subprocess
import sys
from importlib import import_module

import pytest
from typer.testing import CliRunner

from benchmarks.bulk.cluster import ROOT
from tests.bulk.running import TOY, fill, printed, toy
from vedette.cli.main import program


def test_files_parts_and_folders_of_frames_come_in_order(tmp_path):
    contents = {"a": "one+two", "b.rows": "x\ncrash\nbad", "c/1.frame": "f", "c/2.frame": "g"}
    done = toy(fill(tmp_path, contents | {"c/3": "z"}), tmp_path / "gone", "--json")
    assert [(r["input"][len(str(tmp_path)) + 1 :], r["details"]) for r in printed(done)] == [
        ("a", {"is": "one"}),
        ("a", {"is": "two"}),
        ("b.rows > row 1", {"is": "x"}),
        ("b.rows > row 2", {}),
        ("b.rows > row 3", {"is": "bad"}),
        ("c", {"is": "fg"}),
        ("c/3", {"is": "z"}),
        ("gone", {}),
    ]
    assert (done.returncode, done.stderr) == (3, "8 inputs: 1 ALERT, 5 CLEAR, 2 UNREADABLE\n")


def test_a_single_input_starts_no_worker(tmp_path):
    def imports(*names):
        command = [sys.executable, "-X", "importtime", *TOY[1:], *(tmp_path / n for n in names)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr

    fill(tmp_path, {"a": "x", "b": "y"})
    assert "multiprocessing" not in imports("a")
    assert "multiprocessing" in imports("a", "b")


def test_a_listing_that_is_kept_on_disk_loses_nothing(tmp_path):
    names = [f"{number:04}" for number in range(2001)]
    done = toy(fill(tmp_path, dict.fromkeys(names, "x")), "--json")
    assert [report["input"][-4:] for report in printed(done)] == names


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--out-format", "parquet"], "needs --out"),
        (["--out", "s3://bucket/out"], "on this machine"),
        (["--out", "out", "--csv"], "only with --json"),
        (["--out", "out", "--html", "report.html"], "only with --json"),
        (["-", "--ray", "not an address"], "not standard input"),
    ],
)
def test_options_that_do_not_go_together_are_refused(tmp_path, monkeypatch, options, told):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(program(), ["qr", "scan", "poster.jpg", *options])
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert told in done.stderr


@pytest.mark.parametrize("detector", ["qr", "ddos", "malware", "video", "essay"])
def test_a_page_is_private_also_where_it_replaces_one_that_was_not(tmp_path, detector):
    page, path = import_module(f"vedette.cli.{detector}.page").Page, tmp_path / "report.html"
    earlier = os.umask(0)
    try:
        for _ in range(2):
            with page(path):
                assert path.stat().st_mode & 0o777 == 0o600
            path.chmod(0o644)
    finally:
        os.umask(earlier)
