"""Every supported Python reads the package's regular expressions alike.

Before 3.11.5, a possessive repeat of a group keeps what its last, failed try had taken (CPython's
gh-100061 and gh-106052). An atomic group gives that back, so write `(?>...)*+`, which also needs no
memory for each round. A capture in such a repeat can raise SystemError until 3.12.8 (gh-101955).
"""

import ast
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _parser

import pytest

import vedette

PACKAGE = Path(vedette.__file__).parent
ONE_CHARACTER = (_parser.LITERAL, _parser.NOT_LITERAL, _parser.ANY, _parser.IN)


def nodes(tree):
    if isinstance(tree, _parser.SubPattern):
        yield from tree
    if isinstance(tree, _parser.SubPattern | tuple | list):
        for branch in tree:
            yield from nodes(branch)


def is_portable(pattern, flags=0):
    tree = _parser.parse(pattern, flags)
    bodies = [value[-1] for kind, value in nodes(tree) if kind is _parser.POSSESSIVE_REPEAT]
    return all(
        body[0][0] in (*ONE_CHARACTER, _parser.ATOMIC_GROUP)
        # What follows the first step must be unable to fail.
        and all(kind is _parser.POSSESSIVE_REPEAT and value[0] == 0 for kind, value in body[1:])
        and not any(kind is _parser.SUBPATTERN and value[0] for kind, value in nodes(body))
        for body in bodies
    )


def patterns_in(path):
    """Each literal that is a pattern by itself, and those that the module joins from parts."""
    source = path.read_text(encoding="utf-8")
    if not re.search(r"[*+?}]\+", source):
        return
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            with suppress(re.error):
                yield re.compile(node.value)
    module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    yield from (value for value in vars(module).values() if isinstance(value, re.Pattern))


@pytest.mark.parametrize(
    ("pattern", "portable"),
    [
        (r"(?:ab?c)*+", False),
        (r"x|(y(?:a|bc)?+)", False),
        (r"(?=(?:(?!c).)++)", False),
        (r"(?>(x)|y|z){2,}+", False),
        (r"(?:ab++)*+", False),
        (r"(?:ab*+)*+", True),
        (r"(?>ab?c)*+", True),
        (r"(?>(?:ab?c)*)", True),
        (r"[a-z]++.*+\s?+", True),
    ],
)
def test_the_faulty_forms_are_told_from_the_sound(pattern, portable):
    assert is_portable(pattern) is portable


def test_no_pattern_has_a_faulty_form():
    found = [(path, pattern) for path in PACKAGE.rglob("*.py") for pattern in patterns_in(path)]
    assert any(r"(?>" in str(pattern.pattern) for _, pattern in found)
    assert not {(path.name, p.pattern) for path, p in found if not is_portable(p.pattern, p.flags)}
