import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.video.footage import film, usual_camera
from tests.video.recordings import record
from vedette.cli.video.commands import app
from vedette.core.errors import DataError
from vedette.training.recipes.video.evaluation import Watched, outcomes, stretches, teachers
from vedette.training.recipes.video.material import Clip, read_material


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    record(folder / "calm1.mp4", film(6))
    record(folder / "calm2.mp4", film(6, seed=1))
    record(folder / "run1.mp4", film(5, seed=2, runner=(3, 5)))
    (folder / "clips.csv").write_text(
        "file,scene,role,source_clip\n"
        "calm1.mp4,yard,normal,1\ncalm2.mp4,yard,normal,2\nrun1.mp4,yard,test,1\n"
    )
    (folder / "labels.csv").write_text("file,start_frame,end_frame\nrun1.mp4,30,49\n")
    return folder


def test_a_clip_is_not_judged_by_footage_cut_from_its_own_recording(data):
    clips = read_material(data)
    assert [clip.name for clip in teachers(clips[-1], clips)] == ["calm2.mp4"]


def test_evaluate_measures_frames_and_events(data):
    result = CliRunner().invoke(app, ["evaluate", str(data), "--json"])
    assert json.loads(result.stdout)["model"] == "learned from the data"
    frames, events = json.loads(result.stdout)["sets"]
    assert (frames["title"], frames["negatives"], frames["positives"]) == ("yard frames", 30, 20)
    assert frames["figures"]["auc"]["value"] > 0.9
    assert list(events["confusion"].values()) == [3, 0, 0, 1]


def test_clips_without_normal_ones_need_a_bundle(tmp_path):
    record(tmp_path / "run.mp4", film(4, seed=2, runner=(2, 4)))
    (tmp_path / "labels.csv").write_text("file,start_time,end_time\nrun.mp4,0:02,0:04\n")
    with pytest.raises(DataError, match="--model"):
        outcomes(tmp_path, "test", None, len)
    usual_camera().save(tmp_path / "camera")
    frames, _ = outcomes(tmp_path, "test", tmp_path / "camera", len)
    assert frames.truth.sum() == 20
    assert frames.answers.flagged[frames.truth].mean() > 0.7


def test_only_an_event_that_overlaps_no_label_is_false():
    abnormal = np.array([0, 0, 1, 1, 0, 0, 0], bool)
    scores = np.array([0.1, 0.6, 0.9, 0.7, 0.2, 0.3, 0.8])
    watched = Watched(Clip(Path("a"), "a"), abnormal, scores, [(1, 3), (6, 6)])
    assert list(stretches(watched)) == [(False, 0.1), (True, 0.9), (False, 0.8)]
