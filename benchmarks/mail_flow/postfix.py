"""Debian's Postfix with the files in examples/mail, in mount and network namespaces of its own."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import vedette

EXAMPLES = Path(__file__).parents[2] / "examples" / "mail"
UNSHARE = ["unshare", "--mount", "--net"]
NOBODY = 65534

_MAIN_CF = """compatibility_level = 3.6
myhostname = mx.company.example
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
local_header_rewrite_clients =
default_transport = error
in_flow_delay = 0
virtual_mailbox_domains = company.example
virtual_mailbox_base = {folder}/mail
virtual_mailbox_maps = static:inbox/
virtual_uid_maps = static:{user}
virtual_gid_maps = static:{user}
maillog_file_prefixes = {folder}
maillog_file = {folder}/postfix.log
"""
# The file that pip would install, for whichever Python runs this.
_PROGRAM = """#!/bin/sh
export PYTHONPATH={source} PYTHONPYCACHEPREFIX={folder}/home/bytecode VEDETTE_HOME={folder}/home
exec {python} -m vedette "$@"
"""


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


@contextmanager
def postfix(folder: Path) -> Iterator[None]:
    """Inside `UNSHARE` only. Takes mail on 127.0.0.1:25, and delivers it to `folder`/mail/inbox."""
    run("ip", "link", "set", "lo", "up")
    folder.chmod(0o755)
    for name in ("bin", "home", "mail", "spool", "data"):
        (folder / name).mkdir()
    for name, owner in (("home", NOBODY), ("mail", NOBODY), ("data", "postfix")):
        shutil.chown(folder / name, owner)
    _install(folder)
    for own, usual in (("etc", "/etc"), ("spool", "/var/spool"), ("data", "/var/lib")):
        run("mount", "--bind", folder / own, f"{usual}/postfix")
    _reveal([Path(sys.base_prefix), Path(sys.prefix), Path(vedette.__file__).parents[1]], folder)
    run("postfix", "start")
    try:
        yield
    finally:
        run("postfix", "stop")


@contextmanager
def server(folder: Path) -> Iterator[None]:
    """`vedette serve`, where the example's filter looks for it."""
    command = [folder / "bin" / "vedette", "serve"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, user=NOBODY, cwd="/") as process:
        try:
            if b"ready" not in (line := process.stderr.readline()):
                raise SystemExit(f"The server did not start: {line!r}")
            yield
        finally:
            process.terminate()


def _install(folder: Path) -> None:
    def example(name: str) -> str:
        text = (EXAMPLES / name).read_text()
        return text.replace("/opt/vedette", str(folder)).replace("user=vedette", "user=nobody")

    source = Path(vedette.__file__).parents[1]
    programs = {
        "postfix-filter": example("postfix-filter"),
        "bin/vedette": _PROGRAM.format(source=source, folder=folder, python=sys.executable),
    }
    for name, text in programs.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    etc = shutil.copytree("/etc/postfix", folder / "etc", symlinks=True)
    (etc / "main.cf").write_text(_MAIN_CF.format(folder=folder, user=NOBODY))
    services = Path("/usr/share/postfix/master.cf.dist").read_text().splitlines(keepends=True)
    others = "".join(line for line in services if line.split()[:2] != ["smtp", "inet"])
    (etc / "master.cf").write_text(others + example("master.cf"))


def _reveal(needed: list[Path], folder: Path) -> None:
    """Postfix runs no filter as root, and Python may lie in root's home: show only that of it."""
    homes = {p for path in needed for p in path.resolve().parents if not p.stat().st_mode & 0o001}
    for home in sorted(homes):
        view = Path(mkdtemp(dir=folder))
        run("mount", "-t", "tmpfs", "-o", "mode=755", "none", view)
        for path in sorted({path.resolve() for path in needed}):
            if path.is_relative_to(home):
                (view / path.relative_to(home)).mkdir(parents=True, exist_ok=True)
                run("mount", "--rbind", path, view / path.relative_to(home))
        run("mount", "--rbind", view, home)
