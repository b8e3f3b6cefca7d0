import json
import subprocess
import sys
import time

import pyarrow.parquet

from benchmarks.bulk.cluster import ROOT

TOY = [sys.executable, "-m", "tests.bulk.toy"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def start(*arguments):
    return subprocess.Popen([*TOY, *map(str, arguments)], cwd=ROOT, **PIPES)


def ended(process):
    out, err = process.communicate(timeout=300)
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def toy(*arguments):
    return ended(start(*arguments))


def fill(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def stored(out):
    """The reports in a folder of results, as a user would read them."""
    if any(out.glob("*.parquet")):
        rows = pyarrow.parquet.read_table(out).to_pylist()
        return [row | {"details": json.loads(row["details"])} for row in rows]
    parts = sorted(out.glob("*.jsonl"))
    return [json.loads(line) for part in parts for line in part.read_text().splitlines()]


def lines_in(path):
    return path.read_text().splitlines() if path.exists() else []


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None or condition(), process.communicate()
        time.sleep(0.01)
