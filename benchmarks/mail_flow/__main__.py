"""Sends synthetic mails through Postfix and the filter, and compares what arrives, byte for byte.

    sudo python -m benchmarks.mail_flow [--mails 1000]

It needs Debian's postfix package, and changes none of the machine's own mail set-up. The last 4% of
the mails meet a stopped server, and half of those a filter that cannot start, too.
"""

import argparse
import re
import smtplib
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.mail_flow.mails import Mail, make_mail
from benchmarks.mail_flow.postfix import UNSHARE, postfix, run, server, wait_for

_FIELD = rb"(?:%s):.*\n(?:[ \t].*\n)*"
_DELIVERED = re.compile(
    rb"(?:%s)+(?P<ours>(?:%s)+)%s(?P<rest>X-Number: (?P<number>\d+)\n(?s:.*))"
    % (
        _FIELD % b"Return-Path|X-Original-To|Delivered-To|Received",
        _FIELD % rb"X-Vedette-\w+",
        _FIELD % b"Received",
    )
)


def send(mails: list[Mail]) -> None:
    with smtplib.SMTP("127.0.0.1", local_hostname="sender.example") as smtp:
        for number, mail in enumerate(mails):
            # Bounces have no sender.
            sender = "a@sender.example" if number % 10 else "<>"
            content = mail.sent.replace(b"\n", b"\r\n")
            smtp.sendmail(sender, ["b@company.example"], content, ["BODY=8BITMIME"])


def deliver(mails: list[Mail], spare: int, folder: Path) -> list[bytes]:
    inbox, program = folder / "mail" / "inbox" / "new", folder / "bin" / "vedette"

    def arrived(count: int) -> bool:
        return len(list(inbox.glob("*"))) >= count

    def arrive(count: int) -> None:
        wait_for(lambda: arrived(count), 120 + 2 * count)

    with postfix(folder):
        with server(folder):
            start, usual = time.monotonic(), mails[: -2 * spare]
            send(usual)
            arrive(len(usual))
            print(f"{len(usual) / (time.monotonic() - start):.1f} mails a second")
        send(mails[-2 * spare : -spare])
        arrive(len(mails) - spare)
        program.chmod(0o600)
        send(mails[-spare:])
        log = folder / "postfix.log"
        if not wait_for(lambda: log.read_text().count("status=deferred") >= spare, 120):
            raise SystemExit("Postfix did not keep the mails that a broken filter refused.")
        program.chmod(0o755)
        # A mail is logged as deferred before it lies in that queue, so one flush can miss it.
        wait_for(lambda: run("postqueue", "-f") or arrived(len(mails)), 120 + 2 * spare)
    return [path.read_bytes() for path in inbox.iterdir()]


def compare(count: int, folder: Path) -> bool:
    spare = max(count // 50, 1)
    mails = [make_mail(number) for number in range(count)]
    mails[-2 * spare :] = [mail._replace(label="NOT_SCANNED") for mail in mails[-2 * spare :]]
    faults, labels, seen = Counter[str](), Counter[str](), Counter[int]()
    for content in deliver(mails, spare, folder):
        if not (parts := _DELIVERED.fullmatch(content)):
            faults["altered"] += 1
            continue
        number = int(parts["number"])
        label = b" ".join(re.findall(rb"X-Vedette-Label: (\w+)", parts["ours"])).decode()
        seen[number] += 1
        labels[label] += 1
        faults["altered"] += parts["rest"] != mails[number].kept
        faults["wrong label"] += label != mails[number].label
    faults["lost"], faults["twice"] = count - len(seen), seen.total() - len(seen)
    print(f"{count} sent: {dict(faults)}, {dict(labels)}")
    return not faults.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--mails", type=int, default=1000)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        sys.exit(0 if compare(arguments.mails, arguments.inside) else 1)
    # Postfix's last processes may still write after it has stopped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        again = [sys.executable, "-m", __package__, *sys.argv[1:], "--inside", folder]
        if failed := subprocess.call([*UNSHARE, *again]):
            for log in Path(folder).glob("*.log"):
                print(log.read_text()[-4000:], file=sys.stderr)
    sys.exit(failed)


if __name__ == "__main__":
    main()
