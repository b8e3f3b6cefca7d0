"""What can be checked of an example without running it."""

import ast
import re
import tomllib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import typer

from tests.manual.pages import commands
from vedette.cli.main import program

ROOT = Path(__file__).parents[2]
EXTRAS = set(
    tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
)
INSTALLS = re.compile(r"\bpip install |\bscripts/install\b")
_ACT_WHEN_READ = {"--help", "-h", "--version", "--install-completion", "--show-completion"}
_PROGRAM = re.compile(r"vedette|\S*(scripts|bin)/vedette")


def check_shell(line):
    for words in commands(line):
        # A wrapper, such as runuser, hands over after `--`.
        start = next((i for i, word in enumerate(words) if word == "--"), -1) + 1
        program = [word for word in words[start:] if not re.match(r"[A-Z_]+=", word)] or [""]
        if _PROGRAM.fullmatch(program[0]):
            _parse(program[1:])
        elif program[:2] == ["python", "-m"]:
            assert find_spec(program[2]), f"there is no module {program[2]}"
        for word in words:
            if word.startswith(("scripts/", "examples/")):
                assert any(ROOT.glob(word.rstrip("/"))), f"there is no {word}"
    if INSTALLS.search(line):
        assert not re.search(r"""install ['"]?vedette(?!-|\S* @)""", line), "no index has Vedette"
        for extras in re.findall(r"(?:\[|scripts/install )([\w,]+)", line):
            assert set(extras.split(",")) <= EXTRAS, f"there is no extra {extras}"


def check_python(statement):
    """What it imports must exist."""
    for node in ast.walk(ast.parse(statement)):
        if isinstance(node, ast.ImportFrom):
            for name in (alias.name for alias in node.names):
                assert hasattr(import_module(node.module), name) or find_spec(
                    f"{node.module}.{name}"
                ), f"{node.module} has no {name}"


@cache
def _program():
    return typer.main.get_command(program())


def _parse(arguments):
    """Raises what the real command line would, except for files that do not exist."""
    command, rest = _program(), arguments
    while rest and hasattr(command, "commands") and not rest[0].startswith("-"):
        name, *rest = rest
        assert name in command.commands, f"there is no command {name}"
        command = command.commands[name]
    context = command.context_class(command, help_option_names=["-h", "--help"])
    if _ACT_WHEN_READ & set(rest):
        command.make_parser(context).parse_args(rest)
        return
    try:
        command.parse_args(context, list(rest))
    except typer.BadParameter as error:
        if not (absent := re.search(r"(\w+) '(.+)' does not exist", str(error))):
            raise
        present = str(ROOT) if absent[1] == "Directory" else __file__
        _parse([present if word == absent[2] else word for word in arguments])
