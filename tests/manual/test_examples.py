"""The manual's examples work."""

import pytest

from tests.manual.checks import ROOT, check_python, check_shell
from tests.manual.pages import examples
from tests.manual.running import run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.name
)


def check_page(markdown):
    for example in examples(markdown):
        for step in example.steps:
            try:
                (check_shell if example.language == "sh" else check_python)(step.text)
            except Exception as error:
                raise AssertionError(f"line {example.line}: {step.text}\n{error!r}") from error


def run_page(markdown, folder):
    for example in examples(markdown):
        if (done := run(example, folder)) and done.returncode:
            raise AssertionError(
                f"line {example.line}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}"
            )


@each_page
def test_commands_parse_and_imports_exist(page):
    check_page(page.read_text("utf-8"))


@each_page
def test_examples_run(page, tmp_path):
    run_page(page.read_text("utf-8"), tmp_path)


def block(code, language="sh", mark="<!-- not run: it needs root -->\n"):
    return f"{mark}```{language}\n{code}\n```\n"


@pytest.mark.parametrize(
    "page",
    [
        block("vedette qr scna a.png"),
        block("cat a | vedette qr scan - --jsn > b"),
        block("runuser -u v -- /opt/v/bin/vedette serve --port many"),
        block("$ vedette qr train links.csv", "console"),
        block("pip install '.[vidoe]'"),
        block("pip install vedette"),
        block("python -m benchmarks.gone"),
        block("vedette qr scan examples/gone.png"),
        block("from vedette.qr import gone", "python"),
        block("true", mark="<!-- not run -->\n"),
        block("true", mark='<!-- not run "false": it fails always -->\n'),
        block("true", mark="<!-- not run: it needs root -->\n\nText.\n\n"),
    ],
)
def test_a_wrong_example_or_mark_is_noticed_without_running(page):
    with pytest.raises(AssertionError, match="line "):
        check_page(page)


def test_a_failing_step_fails_its_page_unless_it_is_marked(tmp_path):
    code = "vedette ddos scan gone.pcap\ntouch reached"
    with pytest.raises(AssertionError, match=r"gone\.pcap"):
        run_page(block(code, mark=""), tmp_path)
    assert not (tmp_path / "reached").exists()
    run_page(block(code, mark='<!-- not run "gone": it needs a router -->\n'), tmp_path)
    assert (tmp_path / "reached").exists()
