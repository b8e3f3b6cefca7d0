import json
import signal
import subprocess
import sys

import pytest
from pyarrow import parquet

from tests.cli.running import reports, vedette
from tests.ddos.captures import VICTIM, pcap, syn_flood
from tests.ddos.test_incidents import visits


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "<b>flood.pcap").write_bytes(pcap(syn_flood()))
    (tmp_path / "in" / "honest.pcap").write_bytes(pcap(visits()))
    (tmp_path / "in" / "notes.txt").write_text("no traffic")
    return tmp_path / "in"


def test_folder_gives_a_line_for_each_file_and_a_page(folder):
    page = folder.parent / "report.html"
    done = vedette("ddos", "scan", folder, "--json", "--html", page)
    assert [(r["status"], r["level"]) for r in reports(done)] == [
        ("ok", "alert"),
        ("ok", "clear"),
        ("unreadable", "inconclusive"),
    ]
    assert done.returncode == 3
    html = page.read_text()
    assert "&lt;b&gt;flood.pcap" in html
    assert "<svg" in html


def test_terminal_shows_the_incident_its_timeline_and_rules(folder):
    shown = vedette("ddos", "scan", folder / "<b>flood.pcap").stdout
    for part in (f"SYN flood on {VICTIM}", "1.5 kpps", "Timeline", "table inet vedette", "route {"):
        assert part in shown


def test_no_output_overwrites_a_capture(folder):
    honest = folder / "honest.pcap"
    assert vedette("ddos", "scan", folder, "--html", honest).returncode == 2
    assert vedette("ddos", "flows", folder / "<b>flood.pcap", "-o", honest).returncode == 2
    assert honest.read_bytes() == pcap(visits())


def test_flows_into_a_missing_folder_say_what_to_do(folder):
    done = vedette("ddos", "flows", folder / "honest.pcap", "-o", folder / "gone" / "a.csv")
    assert done.returncode == 2
    assert done.stderr.endswith("a.csv: name a file in a folder that exists.\n")


def test_flows_of_a_cut_off_capture_are_written_and_reported(tmp_path):
    done = vedette(
        "ddos", "flows", "-", "-o", tmp_path / "f.parquet", stdin=pcap(syn_flood(100))[:-5]
    )
    assert (done.returncode, len(parquet.read_table(tmp_path / "f.parquet"))) == (1, 99)
    assert "cut off" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_open_pipe_alerts_at_once_and_reports_on_interrupt():
    command = [sys.executable, "-m", "vedette", "ddos", "scan", "-", "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(pcap(syn_flood(800)))
        process.stdin.flush()
        assert json.loads(process.stderr.readline())["victim"] == VICTIM
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.readline())
        assert process.wait(60) == 3
    assert (report["status"], report["details"]["incidents"][0]["packets"]) == ("incomplete", 800)


def test_scan_of_a_capture_loads_neither_torch_nor_arrow(folder):
    code = "import sys; from vedette import ddos; ddos.scan(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, folder / "<b>flood.pcap"], text=True
    ).split()
    assert "onnxruntime" in loaded
    assert not {"torch", "pyarrow"} & set(loaded)
