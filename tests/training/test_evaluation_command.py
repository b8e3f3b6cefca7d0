import json
import re
import subprocess
import sys

import pytest

from tests.cli.running import BAD, GOOD, vedette

HOSTILE = "<script>[red]\x1b[2J"


@pytest.fixture
def table(tmp_path):
    rows = [f"{GOOD},0,shops", f"{GOOD}a,0,crux_origin", f"{BAD},1,{HOSTILE}"]
    (tmp_path / "links.csv").write_text("\n".join(["url,label,source", *rows]))
    return tmp_path / "links.csv"


def test_each_table_gives_its_own_sets(table, tmp_path):
    (tmp_path / "attacks.csv").write_text(f"url,label\n{BAD},1\n")
    done = vedette("qr", "evaluate", table, tmp_path / "attacks.csv", "--json")
    sets = json.loads(done.stdout, parse_constant=pytest.fail)["sets"]
    assert [(s["negatives"], s["positives"]) for s in sets] == [(2, 1), (1, 1), (0, 1)]
    assert sets[1]["title"].endswith("without crux_origin")
    assert [s["figures"]["recall"]["value"] for s in sets] == [1, 1, 1]


def test_names_stay_text_and_the_report_loads_nothing(table, tmp_path):
    report = tmp_path / "report.html"
    done = vedette("qr", "evaluate", table, "--against", "shipped", "--html", report)
    assert "<script>[red]\\x1b" in done.stdout
    assert "McNemar" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    page = report.read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|src=|@import|href=\"(?!#)|url\((?!#)", page)
    for title in ("ROC", "Precision and recall", "Confusion", "Calibration", "Training"):
        assert f">{title}" in page


def test_a_report_never_replaces_another_file(table):
    before = table.read_bytes()
    done = vedette("qr", "evaluate", table, "--html", table)
    assert (done.returncode, table.read_bytes()) == (2, before)


def test_a_missing_split_names_those_that_exist(tmp_path):
    (tmp_path / "a.csv").write_text(f"url,label,split\n{BAD},1,val\n")
    done = vedette("qr", "evaluate", tmp_path / "a.csv")
    assert (done.returncode, "it has val" in done.stderr) == (2, True)


def test_measuring_needs_no_training_library():
    code = "import sys, vedette.cli.evaluation_run; print({'torch', 'matplotlib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"
