"""Addresses, zones and the timeline."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.video.addresses import shown
from vedette.video.settings import zone
from vedette.video.timeline import MAX_STEPS, Tally
from vedette.video.wording import clock


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("rtsp://me:pw@cam.test:554/a?channel=1", "rtsp://***@cam.test:554/a?channel=1"),
        ("rtps:/me:pw@cam.test/", "rtps:/***@cam.test/"),
        ("rtsp://cam.test/a?user=me&Password=pw&x=1", "rtsp://cam.test/a?user=me&Password=***&x=1"),
        ("rtsp://cam.test/user=me_password=pw.sdp", "rtsp://cam.test/user=me_password=***"),
        ("rtsp://cam.test/a?pwd=p@w&x=1", "rtsp://***&x=1"),
        ("clips/me@home.mp4", "clips/me@home.mp4"),
        ("C:/me@home.mp4", "C:/me@home.mp4"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, expected):
    assert shown(address) == expected


@given(st.lists(st.sampled_from([*"@/:?#&=% \nx", "pwd="]), max_size=8).map("".join))
def test_no_part_of_any_password_is_shown(middle):
    assert "Q" not in shown(f"rtsp://me:Q{middle}Q@cam.test/a")


@pytest.mark.parametrize(
    "text", ["gate=0.5,0,1,0.4", " gate = (50%, 0) (100%, 40%)", "gate=.5,0;1,0;1,.4;.5,.4"]
)
def test_a_zone_is_read_however_it_is_spelt(text):
    assert vars(zone(text)) == {"name": "gate", "corners": ((0.5, 0), (1, 0), (1, 0.4), (0.5, 0.4))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gate", "no zone"),
        ("0,0,1,1,0", "no zone"),
        ("0,0,640,480", "not pixels"),
        ("0,0,nan,1", "outside 0 to 1"),
        ("0,0.5,1,0.5", "encloses nothing"),
    ],
)
def test_a_bad_zone_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        zone(text)


@given(st.lists(st.tuples(st.floats(0, 1e6), st.floats(0, 1)), min_size=1, max_size=30))
def test_a_timeline_of_any_length_is_bounded_and_keeps_each_peak(moments):
    tally = Tally(0.1)
    for seconds, score in sorted(moments):
        tally.add(seconds, seconds, score)
    timeline = tally.timeline()
    assert len(timeline.scores) <= MAX_STEPS
    for seconds, score in moments:
        place = int(seconds / timeline.step_seconds)
        near = timeline.scores[max(0, place - 1) : place + 2]
        assert max(found or 0 for found in near) >= score - 0.001


def test_times_round_up_into_the_next_minute():
    assert [clock(seconds) for seconds in (7.5, 59.97, 3723)] == ["0:07.5", "1:00.0", "1:02:03.0"]
