"""Reads the examples of a page. CONTRIBUTING.md describes the marks that keep one from running."""

import ast
import re
import shlex
from dataclasses import dataclass

from markdown_it import MarkdownIt

_LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "console": "sh", "python": "python"}
_MARK = re.compile(r'<!-- not run(?: "(?P<text>[^"]+)")?: (?P<reason>\S+ \S.*?) -->')
_OPERATOR = re.compile(r"[|&;()]+")
_REDIRECTION = re.compile(r"(?<=\s)\d?[<>]+&?\s*[^\s;|]+")


@dataclass(frozen=True)
class Step:
    """One shell command line, or one Python statement."""

    text: str
    runs: bool


@dataclass(frozen=True)
class Example:
    line: int
    language: str
    steps: list[Step]


def examples(markdown):
    found, marks = [], []
    for token in MarkdownIt().parse(markdown):
        where = f"line {token.map[0] + 1}" if token.map else ""
        if token.type == "html_block" and "not run" in token.content:
            marks.append(_MARK.fullmatch(token.content.strip()))
            assert marks[-1], f'{where}: write <!-- not run: REASON --> or <!-- not run "TEXT": …'
        elif token.type == "fence" and token.info in _LANGUAGES:
            texts = _split(token.info, token.content)
            for mark in marks:
                assert any(_covers(mark, text) for text in texts), f"{where}: {mark[0]} is unused"
            steps = [Step(text, not any(_covers(mark, text) for mark in marks)) for text in texts]
            found.append(Example(token.map[0] + 1, _LANGUAGES[token.info], steps))
            marks = []
        else:
            assert not marks, f"{where}: a mark must stand right above its example"
    return found


def _covers(mark, text):
    return (mark["text"] or "") in text


def _split(language, content):
    if language == "python":
        return [ast.get_source_segment(content, node) for node in ast.parse(content).body]
    lines = content.replace("\\\n", " ").splitlines()
    if language == "console":
        return [line[2:] for line in lines if line.startswith("$ ")]
    return [line for line in lines if line.strip() and not line.startswith("#")]


def commands(line):
    """The words of each simple command in a shell line, without redirections."""
    lexer = shlex.shlex(_REDIRECTION.sub("", line), posix=True, punctuation_chars="|&;()")
    lexer.whitespace_split = True
    found = [[]]
    for word in lexer:
        if _OPERATOR.fullmatch(word):
            found.append([])
        else:
            found[-1].append(word)
    return found
