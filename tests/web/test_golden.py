"""The browser and the command line reach the same verdicts."""

import json
from base64 import b64decode, b64encode

import numpy as np
import pytest
from PIL import Image

from tests.web.golden import golden_set
from tests.web.hosting import POSTER
from tests.web.using import SAFE_LINK
from vedette.core.text import printable
from vedette.qr.checker import Checker
from vedette.qr.judging.sighting import Sighting
from vedette.qr.reading.surroundings import surroundings

_JUDGE = """async (requests) => {
  const worker = new Worker("judge.js", { type: "module" });
  const answers = [];
  for (const argument of JSON.parse(requests)) {
    worker.postMessage({ method: "judge", argument });
    const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
    if (data.error) throw new Error(data.error);
    answers.push(data.result.cards.find(({ number }) => number === 1));
  }
  worker.terminate();
  return JSON.stringify(answers);
}"""
_SEARCH = """async (bytes) => {
  const worker = new Worker("codes.js", { type: "module" });
  const picture = await createImageBitmap(new Blob([Uint8Array.fromBase64(bytes)]));
  worker.postMessage({ method: "search", argument: { picture, known: [] } });
  const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
  worker.terminate();
  return data.result.codes;
}"""


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def request_for(sighting):
    """What the app's readers would hand to its judge."""
    around = b64encode(sighting.surroundings).decode()
    codes = [{"payload": sighting.payload, "corners": square(10, 20), "surroundings": around}]
    if sighting.on_another:
        codes.append({"payload": "underneath", "corners": square(0, 30)})
    lines = [{"text": sighting.text, "corners": square(10, 20)}]
    return {"codes": codes, "lines": lines, "unread": [], "words": "read"}


def cards_for(app, requests):
    # The camera rests behind a sheet.
    app.page.click("#type")
    return json.loads(app.page.evaluate(_JUDGE, json.dumps(requests)))


def in_browser(app, sightings):
    cards = cards_for(app, [request_for(one) for one in sightings])
    kept = ("label", "kind", "summary", "host", "domain", "score", "shares", "reasons")
    return [{key: card[key] for key in kept} for card in cards]


def native(sightings):
    return [
        {
            "label": verdict.label,
            "kind": verdict.kind,
            "summary": printable(verdict.summary),
            "host": verdict.host,
            "domain": verdict.domain,
            "score": pytest.approx(verdict.score, abs=1e-4),
            "shares": verdict.shares and pytest.approx(verdict.shares, abs=1e-3),
            "reasons": [{"code": r.code, "message": printable(r.message)} for r in verdict.reasons],
        }
        for verdict in Checker(local=False).judge(sightings)
    ]


def test_golden_set_gets_the_same_verdicts_and_reasons(app):
    sightings = golden_set()
    expected = native(sightings)
    compared = zip(sightings, in_browser(app, sightings), expected, strict=True)
    assert [(seen.payload, ours, theirs) for seen, ours, theirs in compared if ours != theirs] == []
    assert len(set(sightings)) >= 500
    assert {one["label"] for one in expected} == {"SAFE", "UNVERIFIED", "WARNING", "BLOCK"}
    assert len({reason["code"] for one in expected for reason in one["reasons"]}) >= 25


def test_what_was_not_read_in_full_is_never_safe(app):
    whole = request_for(Sighting(SAFE_LINK))
    part = {"index": 0, "count": 2, "parity": 0, "content": b64encode(SAFE_LINK.encode()).decode()}
    half = whole | {"codes": [whole["codes"][0] | {"part": part}]}
    gaps = [whole | {"words": "failed"}, whole | {"words": "too_many"}, half]
    cards = cards_for(app, [whole, *gaps])
    assert [card["headline"] for card in cards] == ["SAFE", *["UNVERIFIED"] * 3]
    assert cards[-1]["link"] is None


def test_both_hosts_cut_out_the_same_surroundings(app):
    [code] = app.page.evaluate(_SEARCH, b64encode(POSTER.read_bytes()).decode())
    both = b64decode(code["surroundings"]), surroundings(Image.open(POSTER), code["corners"])
    ours, theirs = (np.frombuffer(one, np.uint8).astype(int) for one in both)
    assert abs(ours - theirs).mean() < 3
