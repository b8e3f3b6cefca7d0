import csv
import io
import subprocess
import sys

import pytest

from tests.cli.running import BAD, GOOD, reports, vedette


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([GOOD, "https://bit.ly/3xYzAbC"], 0),
        ([GOOD, ""], 1),
        (["", BAD], 3),
        ([], 2),
        ([GOOD, "--json", "--csv"], 2),
        (["--from", "no-such-file"], 2),
        (["--from", "-"], 2),
        ([GOOD, "--model", "no-such-folder"], 2),
    ],
)
def test_exit_code(arguments, code):
    assert vedette("qr", "check", *arguments).returncode == code


def test_json_is_exact_and_in_input_order():
    payloads = [BAD, "WIFI:T:WPA;S:Café;P:hunter2;;", GOOD]
    found = reports(vedette("qr", "check", "--json", "--text", "Scan me", *payloads))
    assert [report["label"] for report in found] == ["BLOCK", "SAFE", "SAFE"]
    codes = [report["details"]["codes"][0] for report in found]
    assert [code["payload"] for code in codes] == payloads
    assert codes[0]["text"] == "Scan me"


@pytest.mark.parametrize("source", [["--from", "-"], ["-"]])
def test_a_list_may_have_a_mark_blank_lines_and_any_line_ends(source):
    content = f"\ufeff{GOOD}\r\n\r\n  {BAD} \r{GOOD}".encode()
    found = reports(vedette("qr", "check", "--json", *source, stdin=content))
    assert [report["input"] for report in found] == [GOOD, BAD, GOOD]


def test_a_bad_line_does_not_stop_the_list(tmp_path):
    (tmp_path / "a.txt").write_bytes(
        b"b\xe4nk.example\n" + b"a" * 500_000 + b"\na\0b\n" + GOOD.encode()
    )
    found = reports(vedette("qr", "check", "--json", "--from", tmp_path / "a.txt"))
    assert [report["status"] for report in found] == ["unreadable", "unreadable", "ok", "ok"]


def test_a_utf16_list_is_refused_rather_than_misread():
    done = vedette("qr", "check", "--from", "-", stdin=BAD.encode("utf-16"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "save it as UTF-8" in done.stderr


def test_the_terminal_shows_the_real_domain_and_no_live_link():
    shown = vedette("qr", "check", BAD).stdout
    assert "leads to verify-account[.]test" in shown
    assert "https://" not in shown
    assert "paypal.com" not in shown


def test_the_terminal_gets_no_secret_or_control_character():
    payloads = ["WIFI:T:WPA;S:\x1b[2J[red]Cafe\u202e;P:hunter2;;"]
    shown = vedette("qr", "check", "--text", "Join with hunter2", *payloads).stdout
    assert r"\x1b[2J[red]Cafe\u202e" in shown
    assert not {"\x1b", "\u202e"} & set(shown)
    assert "hunter2" not in shown


def test_csv_holds_no_secret_or_formula():
    shown = vedette("qr", "check", "--csv", "=1+2", "WIFI:T:WPA;S:Cafe;P:hunter2;;").stdout
    formula, wifi = csv.DictReader(io.StringIO(shown))
    assert (formula["input"], formula["payload"]) == ("'=1+2", "'=1+2")
    assert wifi["kind"] == "wifi"
    assert "hunter2" not in shown


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vedette", "qr", "scan", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "PIL", "onnxruntime", "cv2", "torch"}


def test_garbage_is_collected_again_once_a_command_runs():
    program = "import atexit, gc; atexit.register(lambda: print(gc.isenabled()))\n"
    program += "from vedette.cli.main import main; main()"
    command = [sys.executable, "-c", program, "qr", "allow", "list"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.endswith(b"True\n")


def test_a_closed_pipe_is_not_taken_for_a_result(tmp_path):
    (tmp_path / "a.txt").write_text(f"{BAD}\n" * 3000)
    command = [sys.executable, "-m", "vedette", "qr", "check", "--from", tmp_path / "a.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")
