"""CPU time of `qr filter` for one synthetic mail, alone and with a server, on Linux.

python -m benchmarks.mail_flow.cost
"""

import re
import statistics
import subprocess
import sys
import tempfile

import psutil

from benchmarks.mail_flow.mails import make_mail
from benchmarks.processes import cost_of

VEDETTE = [sys.executable, "-m", "vedette"]
KINDS = {"text or HTML": 3, "PDF attached": 1, "code attached": 0}
ROUNDS = 7


def used_seconds(pid: int) -> float:
    """By a running process and its children."""
    process = psutil.Process(pid)
    return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children(recursive=True)))


def filter_seconds(mail: bytes, *options: str) -> float:
    with tempfile.TemporaryFile() as file:
        file.write(mail)
        file.seek(0)
        return cost_of([*VEDETTE, "qr", "filter", *options], stdin=file).cpu_seconds


def main() -> None:
    serve = [*VEDETTE, "serve", "--port", "0", "--workers", "1", "--no-cache"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            print(f"{'':14} {'alone':>9} {'filter + server':>18}")
            for kind, first in KINDS.items():
                mails = [make_mail(first + 25 * number).sent for number in range(ROUNDS)]
                filter_seconds(mails[0], "--server", address)
                start = used_seconds(server.pid)
                pairs = [
                    (filter_seconds(mail, "--no-cache"), filter_seconds(mail, "--server", address))
                    for mail in mails
                ]
                served = (used_seconds(server.pid) - start) / ROUNDS
                alone, handed = (statistics.median(side) for side in zip(*pairs, strict=True))
                print(
                    f"{kind:14} {alone * 1e3:6.0f} ms {handed * 1e3:9.0f} + {served * 1e3:3.0f} ms"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
