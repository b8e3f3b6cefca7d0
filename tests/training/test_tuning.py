import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

import optuna
import pytest
from optuna.trial import TrialState
from PIL import Image

from tests.training import tuning_recipe
from vedette.core.errors import DataError, VedetteError
from vedette.training.settings import read_settings
from vedette.training.tuning import storage
from vedette.training.tuning.plan import Plan
from vedette.training.tuning.study import tune


def plan_for(folder, trials, sampler="dspfoa", **orders):
    (data := folder / "orders.json").write_text(json.dumps(orders))
    return Plan(tuning_recipe.__name__, data, folder / "out", sampler, trials, fixed={})


def quietly(plan, **options):
    return tune(plan, lambda _: None, **options)


def trials_of(plan):
    url = storage.sqlite_url(plan.out / "study.db")
    return optuna.load_study(study_name=None, storage=url).trials


def callers(plan):
    calls = plan.data.with_name("calls")
    return calls.read_text().split() if calls.exists() else []


@contextmanager
def started(plan, *options, grace=30):
    command = [sys.executable, tuning_recipe.__file__, "tune", plan.data, "--out", plan.out]
    with subprocess.Popen(
        [*command, "--trials", str(plan.trials), *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "GRACE": str(grace)},
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    return out


def wait_for_calls(plan, count):
    deadline = time.monotonic() + 120
    while len(callers(plan)) < count:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_search_writes_better_settings_that_train_can_read_and_its_plots(tmp_path):
    plan = replace(plan_for(tmp_path, 30), fixed={"kind": "flat", "names": ("a",)})
    result = quietly(plan)
    best = read_settings(plan.out / "settings.json", tuning_recipe.Settings)
    assert best == tuning_recipe.Settings(**result.best.params, kind="flat", names=("a",))
    assert result.default_score == -4.75
    assert result.best.value > -0.5
    assert TrialState.PRUNED in {trial.state for trial in trials_of(plan)}
    assert [path.name for path in result.plots] == ["convergence.png", "importance.png"]
    assert all(len(Image.open(path).getcolors(10**6)) > 3 for path in result.plots)


@pytest.mark.parametrize("sampler", ["pso", "dspfoa", "tpe"])
def test_a_search_in_two_parts_is_the_same_search(tmp_path, sampler):
    whole = plan_for(tmp_path, 12, sampler)
    parts = replace(whole, out=tmp_path / "odd ?#%41{name}")
    for plan in (whole, replace(parts, trials=5), parts):
        quietly(plan)
    tried = [trial.params for trial in trials_of(parts)]
    assert tried == [trial.params for trial in trials_of(whole)]
    assert len({params["rate"] for params in tried}) == 12


def test_other_data_or_settings_never_share_a_study(tmp_path):
    plan = plan_for(tmp_path, 1)
    for same_or_other in (plan, plan, replace(plan, rows=9), replace(plan, fixed={"depth": 3})):
        quietly(same_or_other)
    quietly(plan_for(tmp_path, 1, other="data"))
    assert len(callers(plan)) == 4


def test_results_and_logs_inside_the_data_folder_do_not_count_as_data(tmp_path):
    (tmp_path / "rows.csv").write_text("1")
    before = storage.digest(tmp_path, ())
    (tmp_path / "out").mkdir()
    for name in ("out/study.db", "out/study.db-journal", "settings.json", "tune.log", ".DS_Store"):
        (tmp_path / name).write_text("2")
    assert storage.digest(tmp_path, ()) == before
    (tmp_path / "rows.csv").write_text("3")
    assert storage.digest(tmp_path, ()) != before


def test_a_file_moved_to_another_labels_folder_is_other_data(tmp_path):
    (tmp_path / "honest").mkdir()
    (tmp_path / "honest" / "a.png").write_text("1")
    before = storage.digest(tmp_path, ())
    (tmp_path / "honest").rename(tmp_path / "phishing")
    assert storage.digest(tmp_path, ()) != before


def test_changed_data_below_the_output_folder_starts_a_new_study_and_says_so(tmp_path):
    (rows := tmp_path / "data" / "orders.json").parent.mkdir()
    plan, said = replace(plan_for(rows.parent, 1), data=rows.parent, out=tmp_path), []
    tune(plan, said.append)
    assert not any("other data" in line for line in said)
    rows.write_text('{"other": 1}')
    tune(plan, said.append)
    assert any("other data" in line for line in said)
    assert sum(line.startswith("Starting") for line in said) == 2


def test_failed_trials_say_why_and_the_search_goes_on(tmp_path):
    plan, said = replace(plan_for(tmp_path, 12, "random", deepest=6, fastest=0.01), prune=False), []
    result = tune(plan, said.append)
    assert (result.trials, result.default_score) == (12, None)
    assert any("failed (MemoryError: too deep)" in line for line in said)
    assert any("failed (the score was nan)" in line for line in said)


def test_a_search_without_any_result_says_why(tmp_path):
    with pytest.raises(VedetteError, match=r"Every trial failed.*too deep"):
        quietly(plan_for(tmp_path, 2, deepest=0))
    with pytest.raises(DataError, match="will not do"):
        quietly(plan_for(tmp_path, 2, bad=True))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("study.db", "takes a database URL"),
        ("nosuch://user:secret@/name", "takes a database URL"),
        ("sqlite:///FOLDER/orders.json", "not a database"),
    ],
)
def test_a_bad_storage_is_refused_with_its_cause(tmp_path, monkeypatch, url, message):
    monkeypatch.setattr(storage, "_PAUSE_SECONDS", 0)
    with pytest.raises(VedetteError, match=message) as refusal:
        quietly(plan_for(tmp_path, 2), url=url.replace("FOLDER", str(tmp_path)))
    assert "secret" not in str(refusal.value)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_search_resumes_and_repeats_only_the_lost_trial(tmp_path, how):
    plan = plan_for(tmp_path, 6, hang_at=4)
    with started(plan) as process:
        wait_for_calls(plan, 4)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert read_settings(plan.out / "settings.json", tuning_recipe.Settings)
    with started(plan, grace=3) as process:
        assert "is the best of 6" in finish(process)
    trials = trials_of(plan)
    assert Counter(t.state for t in trials) == {TrialState.COMPLETE: 6, TrialState.FAIL: 1}
    assert [t.params for t in trials].count(trials[3].params) == 2
    assert len(callers(plan)) == 7


def assert_shared(plan):
    trials = trials_of(plan)
    assert len(set(callers(plan))) == 2
    assert plan.trials <= len(trials) <= plan.trials + 1
    assert {trial.state for trial in trials} <= {TrialState.COMPLETE, TrialState.PRUNED}
    assert len({trial.params["rate"] for trial in trials}) == len(trials)


def test_two_workers_share_one_sqlite_file(tmp_path):
    plan = plan_for(tmp_path, 12, meet=2)
    with started(plan, "--workers", "2") as process:
        finish(process)
    assert_shared(plan)


def test_two_commands_started_together_share_one_study(tmp_path):
    plan = plan_for(tmp_path, 12, meet=2)
    with started(plan, "--sampler", "tpe") as first, started(plan, "--sampler", "TPE") as second:
        finish(first)
        finish(second)
    assert_shared(plan)
