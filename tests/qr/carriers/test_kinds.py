import csv
import json

import pytest

from tests.qr.carriers.kinds import KINDS
from tests.qr.carriers.synthetic import CASES, LINK, gaps, payloads

with (CASES / "carriers" / "expected.csv").open(encoding="utf-8") as table:
    EXPECTED = {row["file"]: json.loads(row["expected"]) for row in csv.DictReader(table)}
# Joining the parts of one message is the scanner's job, and is tested there.
del EXPECTED["structured_append.png"]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_exactly_its_payloads(name):
    content = (CASES / "carriers" / name).read_bytes()
    assert sorted(payloads(content)) == sorted(EXPECTED[name])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_its_code_once_and_no_gap(kind):
    assert payloads(KINDS[kind]) == [LINK]
    assert gaps(KINDS[kind]) == []
