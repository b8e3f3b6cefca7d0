"""A real Ray cluster and a real S3 server, in a network namespace of their own."""

import json
import os
import random
import shutil
import signal
import sys
import zipfile

import optuna
import pytest

from benchmarks.bulk.cluster import ADDRESS, can_isolate, network
from tests.bulk.running import PIPES, TOY, ended, fill, lines_in, printed, stored, toy, wait_for
from tests.cli.running import BAD, save_code
from tests.malware.programs import program

VEDETTE = [sys.executable, "-m", "vedette"]
UPLOAD = """
import os, sys
from pyarrow import fs
where = {"endpoint_override": os.environ["AWS_ENDPOINT_URL"], "region": os.environ["AWS_REGION"]}
store = fs.S3FileSystem(**where, allow_bucket_creation=True)
store.create_dir("bucket")
fs.copy_files(*sys.argv[1:], destination_filesystem=store)
"""
MIXED = {"a": "one+two", "b é.rows": "x\ncrash\nbad", "c/1.frame": "f", "c/2.frame": "g", "d": "x"}


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"it needs {what}")


@pytest.fixture(scope="module")
def inside():
    need(can_isolate(), "`unshare` and `ip`, to keep servers off the network")
    with network() as opened:
        yield opened


@pytest.fixture(scope="module")
def cluster(inside):
    inside.order("head")
    inside.order("node")
    return inside


@pytest.fixture(scope="module")
def uploaded(inside, tmp_path_factory):
    """The folder that s3://bucket/in is a copy of."""
    need(shutil.which("minio"), "MinIO's server on the PATH")
    inside.order("minio")
    folder = fill(tmp_path_factory.mktemp("in"), MIXED)
    assert inside.start(sys.executable, "-c", UPLOAD, folder, "bucket/in").wait() == 0
    return folder


def as_if_stored(folder):
    return printed_from(toy(folder, "--json").stdout.replace(str(folder), "s3://bucket/in"))


def printed_from(text):
    return [json.loads(line) for line in text.splitlines()]


def test_objects_give_the_reports_of_the_same_files_and_leave_no_copy(inside, uploaded, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [*TOY, "s3://bucket/in/", "s3://bucket/gone", "--out", tmp_path / "out"]
    for _ in range(2):
        done = ended(inside.start(*command, env=inside.environment | {"TMPDIR": scratch}, **PIPES))
        *reports, gone = stored(tmp_path / "out")
        assert (done.returncode, reports) == (3, as_if_stored(uploaded))
    assert gone["reasons"][0]["code"] == "input.not_found"
    assert not any(scratch.iterdir())


def test_samples_are_read_from_storage_by_a_run_that_can_write_no_file(inside, uploaded, tmp_path):
    large = program(seed=1) + random.Random(0).randbytes(9 << 20)
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("large", large)
        archive.writestr("small", program(seed=2))
    for name, content in {"empty": b"", "large": large, "small": program(seed=2)}.items():
        (tmp_path / name).write_bytes(content)
    assert inside.start(sys.executable, "-c", UPLOAD, tmp_path, "bucket/samples").wait() == 0
    command = [*VEDETTE, "malware", "scan", "--json"]
    done = ended(inside.start("prlimit", "--fsize=0", *command, "s3://bucket/samples", **PIPES))
    here = ended(inside.start(*command, tmp_path, **PIPES))
    assert done.stdout.replace("s3://bucket/samples", str(tmp_path)) == here.stdout
    assert [report["status"] for report in printed(done)] == ["unreadable", *["ok"] * 4]


def test_a_wrong_key_ends_the_run(inside, uploaded):
    environment = inside.environment | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    done = ended(inside.start(*TOY, "s3://bucket/in", env=environment, **PIPES))
    assert (done.returncode, done.stdout) == (2, "")
    assert "Cannot list s3://bucket/in" in done.stderr


def test_a_wrong_address_is_refused_at_once(inside, tmp_path):
    for address, told in (("127.0.0.1:1", "No Ray cluster answers"), ("local", "HOST:PORT")):
        done = ended(inside.start(*TOY, tmp_path, "--ray", address, **PIPES))
        assert done.returncode == 2
        assert told in done.stderr


def test_qr_on_ray_equals_qr_here(cluster, tmp_path):
    save_code(tmp_path / "code.png", BAD)
    mail = "From - Mon Jan  1 00:00:00 2024\nFrom: a@x.test\nTo: b@x.test\nSubject: Hi\n\nHello\n\n"
    fill(tmp_path, {"inbox.mbox": mail * 2, "empty": ""})
    command = ["qr", "scan", tmp_path, "--json"]
    there = ended(cluster.start(*VEDETTE, *command, "--ray", ADDRESS, "--workers", 1, **PIPES))
    here = ended(cluster.start(*VEDETTE, *command, "--no-cache", **PIPES))
    assert (there.returncode, there.stdout, there.stderr) == (3, here.stdout, here.stderr)
    assert [r["label"] for r in printed(there)] == ["BLOCK", "UNVERIFIED", "NO_CODE", "NO_CODE"]


def test_trials_run_on_both_nodes_are_pruned_and_outlive_a_worker(cluster, tmp_path):
    (data := tmp_path / "orders.json").write_text(json.dumps({"deepest": 8}))
    script = (
        "import sys, pathlib\n"
        "from vedette.training.tuning import plan, study\n"
        "data, out = map(pathlib.Path, sys.argv[1:3])\n"
        "chosen = plan.Plan('tests.bulk.trials', data, out, 'random', 24, {})\n"
        "study.tune(chosen, print, ray=sys.argv[3])"
    )
    with cluster.start(sys.executable, "-c", script, data, tmp_path, ADDRESS, **PIPES) as process:
        # The first trial hangs, so all the others run elsewhere.
        wait_for(lambda: len(lines_in(tmp_path / "calls")) >= 23, process)
        os.kill(int((tmp_path / "hung").readlink().name), signal.SIGKILL)
        done = ended(process)
    assert done.returncode == 0, done.stderr
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/study.db")
    assert {trial.state.name for trial in study.trials} == {"COMPLETE", "PRUNED", "FAIL"}
    assert len(lines_in(tmp_path / "calls")) >= len(study.trials) >= 24
    assert json.loads((tmp_path / "settings.json").read_text()) == study.best_params


def test_results_equal_the_local_ones_when_a_node_is_killed_midway(cluster, uploaded, tmp_path):
    files = {f"{number:03}": f"word{number}" for number in range(50)}
    special = {"000": "wait", "005": "imports", "030": "crash", "049": "wait"}
    folder = fill(tmp_path / "in", files | special)
    traced, out = ["--trace", tmp_path / "trace"], tmp_path / "out"
    command = [*TOY, "in", "s3://bucket/in", *traced, "--out", out, "--ray", ADDRESS]
    with cluster.start(*command, cwd=tmp_path, **PIPES) as process:
        try:
            # The first file holds one node, so the other must take every task up to the last.
            wait_for(lambda: len(set(lines_in(tmp_path / "waiting"))) == 2, process)
            cluster.order("kill")
        finally:
            (tmp_path / "go").touch()
        done = ended(process)
    local = printed_from(toy(folder, "--json", *traced).stdout.replace(f"{tmp_path}/", ""))
    assert (done.returncode, stored(out)) == (3, local + as_if_stored(uploaded))
