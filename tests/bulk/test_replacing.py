"""A resumed run leaves the folder as a new run would fill it."""

import json
import math
import os
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bulk.running import fill, lines_in, printed, stored, toy
from tests.bulk.toy import Toy
from vedette.bulk.journal import open_journal
from vedette.bulk.listing import list_files
from vedette.bulk.parts import Parts
from vedette.bulk.records import Recorder
from vedette.bulk.tally import Tally
from vedette.core.errors import InputError, VedetteError

FORMS = ["jsonl", "parquet"]


@pytest.fixture(autouse=True)
def _one_file_for_each_run(monkeypatch):
    monkeypatch.setattr("vedette.bulk.journal._LEAST_SECONDS", math.inf)
    monkeypatch.setattr("vedette.bulk.journal._MOST_SECONDS", math.inf)


@dataclass(frozen=True)
class Ailing(Toy):
    """Fails with the code that `ills` has for a word of an input, and notes what it is given."""

    ills: dict = field(default_factory=dict)
    given: list = field(default_factory=list)

    def scan(self, source):
        content = source.read(100).content
        self.given.append(content)
        for report in super().scan(source):
            if code := self.ills.get(report.details["is"].encode()):
                raise InputError(code, "It failed.")
            yield report


def resume(out, *paths, form="jsonl", ills=None, stop_after=None, skips=True):
    """What was scanned. A Ray node `skips` no part that is done."""
    job, tally = Ailing(ills=ills or {}), Tally()
    recorder = Recorder(job, lines=True, objects=False)
    with open_journal(out, form, {}, tally) as journal:
        files = list(journal.remaining(list_files(map(str, paths), lambda _: False, keyed=True)))
        parts = Parts(job, files, journal.is_done if skips else None)
        with closing(iter(parts)) as inputs:
            for number, part in enumerate(inputs):
                if number == stop_after:
                    break
                journal.add(parts.settle([recorder(part)]))
        journal.add(parts.settle([]))
    counted = [(s, level) for _, s, level in tally.counts.elements()]
    assert sorted(counted) == sorted((r["status"], r["level"]) for r in stored(out))
    return job.given


def verdicts(out, folder):
    return sorted(
        (r["input"].removeprefix(f"{folder}/"), r["details"].get("is") or r["reasons"][0]["code"])
        for r in stored(out)
    )


@pytest.mark.parametrize("form", FORMS)
def test_an_inserted_row_repeats_no_other(tmp_path, form):
    folder, out = fill(tmp_path / "in", {"t.rows": "a\nbad\nc\n", "u": "u"}), tmp_path / "out"
    command = [folder, "--out", out, "--out-format", form]
    toy(*command)
    fill(folder, {"t.rows": "a\nnew\nbad\nc\n"})
    assert "5 inputs: 1 ALERT, 4 CLEAR" in toy(*command).stderr
    assert sorted(stored(out), key=lambda r: r["input"]) == printed(toy(folder, "--json"))
    replaced = out / "_replaced.log"
    assert [json.loads(line)["details"]["is"] for line in lines_in(replaced)] == ["bad", "c"]
    assert replaced.stat().st_mode & 0o777 == 0o600


ROWS = st.lists(st.sampled_from(["a", "b", "bad", "a+b", "slow"]), max_size=5)
TURNS = st.tuples(ROWS, st.booleans(), st.none() | st.integers(0, 4), st.booleans())


@settings(max_examples=25)
@given(st.lists(TURNS, min_size=1, max_size=4), ROWS)
def test_no_edits_failures_or_stops_leave_a_trace(turns, last):
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "in"), Path(scratch, "out")
        for number, (rows, ill, stop, skips) in enumerate([*turns, (last, False, None, True)]):
            fill(folder, {"t.rows": "".join(f"{row}\n" for row in rows), "u": "".join(rows) or "u"})
            # Two writes may fall within one tick of the file system's clock.
            for file in folder.iterdir():
                os.utime(file, (number, number))
            ills = {b"slow": "input.too_slow"} if ill else {}
            resume(out, folder, ills=ills, stop_after=stop, skips=skips)
        resume(anew := Path(scratch, "anew"), folder)
        assert verdicts(out, folder) == verdicts(anew, folder)


@pytest.mark.parametrize("cause", ["too_slow", "crashed", "cannot_open", "not_found"])
def test_what_failed_for_a_passing_cause_is_tried_again_after_the_rest(tmp_path, cause):
    files = {"a": "ill", "b": "broken", "c.rows": "x\nill\ny\n"}
    folder, out = fill(tmp_path / "in", files), tmp_path / "out"
    ills = {b"ill": f"input.{cause}", b"broken": "input.damaged"}
    resume(out, folder, ills=ills)
    before = {part: part.read_bytes() for part in out.glob("part-*")}
    assert resume(out, folder, ills=ills) == [b"ill", b"ill"]
    assert {part: part.read_bytes() for part in out.glob("part-*")} == before
    assert resume(out, fill(folder, {"d": "new"})) == [b"new", b"ill", b"ill"]
    assert [word for _, word in verdicts(out, folder)] == (
        ["ill", "input.damaged", "x", "ill", "y", "new"]
    )
    assert resume(out, folder) == []


def test_a_lone_input_that_crashes_again_spares_the_run_and_the_time_limit_may_change(tmp_path):
    folder, out = fill(tmp_path / "in", {"a": "crash", "b": "x"}), tmp_path / "out"
    for seconds in (600, 700):
        done = toy(folder, "--out", out, "--trace", tmp_path / "trace", "--max-seconds", seconds)
        assert done.returncode == 1
        assert verdicts(out, folder) == [("a", "input.crashed"), ("b", "x")]
    assert len(lines_in(tmp_path / "trace")) == 3


def test_a_path_that_gave_nothing_loses_that_report_and_a_deleted_file_keeps_its_own(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    (folder / "empty").mkdir(parents=True)
    paths = [folder / name for name in ("empty", "file", "late")]
    resume(out, *paths)
    assert [code for _, code in verdicts(out, folder)] == ["input.empty", *["input.not_found"] * 2]
    fill(folder, {"empty/a": "x", "file": "bad", "late/deep/b": "y"})
    resume(out, *paths)
    (folder / "file").unlink()
    resume(out, *paths)
    assert verdicts(out, folder) == [("empty/a", "x"), ("file", "bad"), ("late/deep/b", "y")]


class KilledError(BaseException):
    pass


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("step", range(7))
def test_a_kill_at_any_step_of_writing_repeats_and_loses_nothing(tmp_path, monkeypatch, form, step):
    folder, out = fill(tmp_path / "in", {"a": "x", "b": "ill"}), tmp_path / "out"
    steps = count()

    def sync(_):
        if next(steps) >= step:
            raise KilledError

    with monkeypatch.context() as patch, pytest.raises(KilledError):  # noqa: PT012 - either run may die
        patch.setattr("os.fsync", sync)
        resume(out, folder, form=form, ills={b"ill": "input.crashed"})
        resume(out, folder, form=form)
    names = [name for name, _ in verdicts(out, folder)]
    assert len(names) == len(set(names))
    resume(out, folder, form=form)
    assert verdicts(out, folder) == [("a", "x"), ("b", "ill")]


@pytest.mark.parametrize("kept", [(0, 1, 0), (1, 0), (0,)])
def test_a_file_of_results_that_was_edited_is_left_alone(tmp_path, kept):
    folder, out = fill(tmp_path / "in", {"a": "x", "b": "y"}), tmp_path / "out"
    resume(out, folder)
    part = out / "part-000001.jsonl"
    lines = (whole := part.read_text()).splitlines(keepends=True)
    part.write_text(edited := "".join(lines[number] for number in kept))
    with pytest.raises(VedetteError, match="was edited"):
        resume(out, fill(folder, {"a": "longer"}))
    assert part.read_text() == edited
    part.write_text(whole)
    resume(out, folder)
    assert verdicts(out, folder) == [("a", "longer"), ("b", "y")]


def test_a_run_that_stops_with_its_only_report_withdrawn_can_be_resumed(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    resume(out, folder)
    resume(out, fill(folder, {"a": "x", "b": "y"}), stop_after=0)
    resume(out, folder)
    resume(out, fill(folder, {"a": "longer"}))
    assert verdicts(out, folder) == [("a", "longer"), ("b", "y")]


def test_a_file_that_was_read_in_part_keeps_its_reports_while_its_drive_is_away(tmp_path):
    folder, out = fill(tmp_path / "in", {"t.rows": "bad\nb\nc\n"}), tmp_path / "out"
    resume(out, table := folder / "t.rows", stop_after=2)
    folder.rename(away := tmp_path / "away")
    for _ in range(2):
        resume(out, table)
        assert [word for _, word in verdicts(out, folder)] == ["input.not_found", "bad", "b"]
    away.rename(folder)
    assert resume(out, table) == [b"c"]
    assert [word for _, word in verdicts(out, folder)] == ["bad", "b", "c"]


def test_an_alert_outlasts_an_attempt_that_fails_before_reaching_it(tmp_path):
    folder, out = fill(tmp_path / "in", {"a": "x+bad+y"}), tmp_path / "out"
    for word, held in (("x", []), ("y", ["x", "bad"]), ("bad", ["x", "bad"])):
        resume(out, folder, ills={word.encode(): "input.too_slow"})
        assert [word for _, word in verdicts(out, folder)] == sorted([*held, "input.too_slow"])
    resume(out, folder)
    assert [word for _, word in verdicts(out, folder)] == ["bad", "x", "y"]
