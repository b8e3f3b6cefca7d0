import json
import subprocess
import sys
from pathlib import Path

import segno

CASES = Path(__file__).parents[1] / "qr" / "carriers" / "cases"
POSTER = Path(__file__).parents[2] / "examples" / "poster.jpg"
GOOD = "https://www.wikipedia.org/"
BAD = "https://paypal.com.verify-account.test/signin"


def vedette(*arguments, stdin=b""):
    """Run the real program."""
    command = [sys.executable, "-m", "vedette", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, check=False)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def save_code(path, payload):
    segno.make_qr(payload, encoding="utf-8").save(str(path), kind="png", scale=6)
    return path
