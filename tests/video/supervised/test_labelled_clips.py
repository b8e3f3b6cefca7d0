import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vedette.core.errors import DataError
from vedette.training.recipes.video.examples import Examples, split
from vedette.training.recipes.video.material import Clip, Range, read_material

HEADER = "file,start_frame,end_frame\n"


@pytest.fixture
def folder(tmp_path):
    for name in ("gate/a.mp4", "gate/b.mp4", "yard/b.mp4", "yard/._b.mp4", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def ranges(folder, table):
    (folder / "labels.csv").write_text(table)
    return {clip.name: clip.ranges for clip in read_material(folder)}


@pytest.mark.parametrize(
    "table",
    [
        HEADER + "gate/a.mp4,3,9\n",
        "\ufeffMy incidents\n\nFile;Start Frame;End-Frame\n;;\nGATE\\A.MP4;3,0;9,0\n",
        "file,start_frame,end_frame,label\na.mp4,0,2,Normal\na.mp4,3,9,fight\n",
        "endFrame\tfile\tstartFrame\n9.0\ta.mp4\t3\n",
    ],
)
def test_tables_as_people_save_them_read_alike(folder, table):
    expected = {"gate/a.mp4": (Range(3, 9),), "gate/b.mp4": (), "yard/b.mp4": ()}
    assert ranges(folder, table) == expected


def test_times_mark_the_frames_shown_at_them(folder):
    (span,) = ranges(folder, "file,start_time,end_time\na.mp4,0:59.5,0:01:01\n")["gate/a.mp4"]
    labels = Clip(folder, "a", ranges=(span,)).labels(200, np.arange(200) / 2)
    assert np.flatnonzero(labels).tolist() == [119, 120, 121, 122]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b.mp4,1,2", "may be gate/b.mp4 or yard/b.mp4"),
        ("c.mp4,1,2", "no file 'c.mp4'"),
        ("a.mp4,9,2", "ends before it starts"),
        ("a.mp4,1.000,2.000", "'1.000' is no frame number"),
        ("a.mp4,,", "needs start_frame and end_frame"),
    ],
)
def test_a_doubtful_row_is_named(folder, row, message):
    with pytest.raises(DataError, match=f"row 2.*{message}"):
        ranges(folder, HEADER + row)


def test_a_range_past_the_clip_is_refused(folder):
    with pytest.raises(DataError, match="starts at frame 50"):
        Clip(folder, "a", ranges=(Range(50, 60),)).labels(50)


def test_cuts_of_one_recording_share_a_group(folder):
    (folder / "labels.csv").write_text(HEADER)
    rows = "gate/a.mp4,gate,01,Validation\ngate/b.mp4,Gate,1,\nyard/b.mp4,yard,01,\n"
    (folder / "clips.csv").write_text("file,scene,source_clip,split\n" + rows)
    first, second, third = read_material(folder)
    assert first.group == second.group != third.group
    assert first.split == "val"


def frames_of(incidents):
    """Two frames for each clip; the second is abnormal where the clip has an incident."""
    names = np.repeat([f"clip{n}" for n in range(len(incidents))], 2)
    abnormal = np.ravel([[False, incident] for incident in incidents])
    rows = np.arange(len(names))
    return Examples(rows, rows, np.ones((len(rows), 1), bool), abnormal, names, names, *[rows] * 3)


@given(st.lists(st.booleans(), max_size=12), st.integers(0, 99))
def test_a_split_keeps_clips_whole_and_both_classes_on_each_side(others, seed):
    examples = frames_of([True, True, *others])
    training, validation = split(examples, 0.25, seed)
    assert not set(training.group) & set(validation.group)
    assert len(training) + len(validation) == len(examples)
    assert set(training.abnormal) == set(validation.abnormal) == {False, True}


def test_named_validation_clips_are_the_validation():
    _, validation = split(frames_of([True] * 5), 0.25, 0, ["clip1", "clip2", "clip4"])
    assert set(validation.group) == {"clip1", "clip2", "clip4"}


def test_one_clip_with_an_incident_is_too_few():
    with pytest.raises(DataError, match="abnormal ones in 1"):
        split(frames_of([True, False, False]), 0.25, 0)
