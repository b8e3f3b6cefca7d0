import json

import pytest

from vedette.core.report import Level, Reason, Report, Status, exit_code

CAUSE = Reason("input.empty", "The file is empty.")


def test_json_has_the_published_fields():
    report = Report("qr", "ä\n.png", Status.OK, Level.ALERT, "BLOCK", 0.123456789, (CAUSE,), CAUSE)
    assert "\n" not in report.to_json()
    assert json.loads(report.to_json()) == {
        "schema": 1,
        "detector": "qr",
        "input": "ä\n.png",
        "status": "ok",
        "level": "alert",
        "label": "BLOCK",
        "score": 0.123456789,
        "reasons": [{"code": "input.empty", "message": "The file is empty."}],
        "details": {"code": "input.empty", "message": "The file is empty."},
    }


@pytest.mark.parametrize(("level", "reasons"), [(Level.CLEAR, (CAUSE,)), (Level.INCONCLUSIVE, ())])
def test_a_partly_read_input_is_never_clear_or_unexplained(level, reasons):
    with pytest.raises(ValueError, match="not fully read"):
        Report("qr", "a", Status.INCOMPLETE, level, "SAFE", None, reasons, None)


@pytest.mark.parametrize(
    ("outcomes", "code"),
    [
        ([(Status.OK, Level.CLEAR), (Status.OK, Level.INCONCLUSIVE)], 0),
        ([(Status.OK, Level.CLEAR), (Status.INCOMPLETE, Level.INCONCLUSIVE)], 1),
        ([(Status.UNREADABLE, Level.INCONCLUSIVE), (Status.OK, Level.REVIEW)], 3),
    ],
)
def test_attention_outranks_failure_in_the_exit_code(outcomes, code):
    assert exit_code(outcomes) == code
