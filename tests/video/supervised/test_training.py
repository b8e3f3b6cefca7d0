"""The whole recipe, on synthetic clips and a tiny ViT with random weights."""

import json
import shutil
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
import torch
from transformers import ViTConfig, ViTModel
from typer.testing import CliRunner

from tests.video.footage import RUNNER_ROW, WALK, draw_figure, film, usual_camera
from tests.video.supervised.detectors import write_detector
from vedette import video
from vedette.cli.video.commands import app
from vedette.core.bundle import Bundle, open_bundle
from vedette.core.errors import BundleError, DataError
from vedette.training.recipes.video import recipe, vit
from vedette.training.recipes.video.material import Clip, Range, read_material
from vedette.training.recipes.video.search import SEARCH
from vedette.training.recipes.video.settings import PaperSettings, Settings
from vedette.training.recipes.video.trial import try_out
from vedette.video.detection.camera import Camera
from vedette.video.detection.frames import working_size
from vedette.video.detection.front import FrontEnd
from vedette.video.detection.watcher import Watcher
from vedette.video.supervised.student import Student

QUICK = {"epochs": 2, "student_epochs": 1, "sample_seconds": 0.6, "student_samples": 1}


def write_clip(path, frames):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 10, width=240, height=160, pix_fmt="gray")
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels, "gray")))
        container.mux(stream.encode())


def write_vit(folder, seed):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 32}
    config = ViTConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)
    ViTModel(config, add_pooling_layer=False).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_vit(tmp_path_factory.mktemp("vit"), 0)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for seed in range(3):
        write_clip(folder / f"{seed}.mkv", film(4, seed=seed, walkers=3, runner=(2.2, 4)))
    rows = "".join(f"{seed}.mkv,22,39\n" for seed in range(3))
    (folder / "labels.csv").write_text("file,start_frame,end_frame\n" + rows)
    return folder


@pytest.fixture(scope="module")
def bundle(data, encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    settings = {"encoder": encoder, "epochs": 5, "sample_seconds": 0.5, "student_epochs": 40}
    (file := out / "settings.json").write_text(json.dumps(settings))
    arguments = ["train", str(data), "--out", str(out), "--settings", str(file)]
    assert "The bundle is in" in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    return open_bundle("video", out)


def judged(bundle, frames):
    front, student = FrontEnd(working_size(240, 160)), Student(bundle)
    return [student(front.see(frame)) for frame in frames]


def test_the_student_finds_a_runner_in_a_new_clip(bundle):
    answers = judged(bundle, film(4, seed=7, walkers=3, runner=(2, 4)))
    assert answers[0] == (0.0, ())
    assert max(score for score, _ in answers[:20]) < 0.5
    on_runner = [any(b.top < RUNNER_ROW / 240 < b.bottom for b in boxes) for _, boxes in answers]
    assert np.mean(on_runner[23:]) > 0.8
    assert all((score >= 0.5) == bool(boxes) for score, boxes in answers)


def scanned(model, folder, frames, **settings):
    write_clip(clip := folder / "new.mkv", frames)
    report = video.Scanner(model).scan(clip, video.Settings(**settings))
    return report, [reason.code for reason in report.reasons]


def altered(bundle, folder, **student):
    """A copy without its camera, as if trained on several."""
    manifest = {**bundle.manifest, "student": {**bundle.manifest["student"], **student}}
    del manifest["camera"]
    (shutil.copytree(bundle.folder, folder) / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_a_student_that_adds_nothing_to_the_default_is_not_run(bundle, tmp_path):
    student = bundle.manifest["student"]
    assert (student["used"], student["trial"]["missed_by_default"]) == (False, 0)
    jumpy = altered(bundle, tmp_path / "jumpy", threshold=-99)
    report, codes = scanned(jumpy, tmp_path, film(6, seed=7, walkers=3))
    assert (report.label, codes[-1]) == ("NO_EVENT", "video.student_unused")


def test_a_student_is_not_run_on_a_camera_that_it_never_saw(bundle, tmp_path):
    jumpy = altered(bundle, tmp_path / "jumpy", threshold=-99, used=True)
    assert "video.trained" in scanned(jumpy, tmp_path, film(6, seed=7, size=(360, 240)))[1]
    report, codes = scanned(jumpy, tmp_path, film(6, seed=7, scene=1))
    assert (report.status, report.label) == ("incomplete", "UNKNOWN")
    assert codes[0] == "video.untrained_view"


def with_stranger(seed, since):
    """Somebody in white, who walks as everybody does."""
    for frame in film(5, seed=seed, walkers=3, size=(360, 240)):
        pixels = frame.pixels.copy()
        if frame.seconds >= since:
            draw_figure(pixels, 60 * seed + WALK * frame.seconds, 140, 235, 6 * frame.seconds)
        yield replace(frame, pixels=cv2.resize(pixels, (240, 160), interpolation=cv2.INTER_AREA))


def test_a_scan_finds_with_the_student_what_the_default_misses(encoder, yard, tmp_path):
    clips = [Clip(tmp_path / f"{n}.mkv", n, group=n, ranges=(Range(30, 49),)) for n in "123"]
    for clip in clips:
        write_clip(clip.path, with_stranger(int(clip.name), 3))
    clips[0] = held = replace(clips[0], split="val")
    settings = Settings(encoder=encoder, epochs=2, student_epochs=40)
    trained = recipe.train(clips, tmp_path / "out", settings, print, yard).folder
    assert video.scan(held.path, model=yard).level == "clear"
    (event,) = video.scan(held.path, model=trained).details.intervals
    assert event.code == "video.trained"
    assert 2.5 < event.start_seconds < 4


def test_a_student_that_flags_everything_fails_its_trial(tmp_path):
    write_clip(path := tmp_path / "a.mkv", film(4, seed=1))
    clips = [Clip(path, "a", ranges=(Range(25, 39),))]

    def tried(since):
        def student(view):
            return float(view.frame.seconds >= since), ()

        return try_out(student, clips, lambda _, scorer: Watcher(usual_camera(), scorer=scorer))

    assert [tried(since).passed for since in (0, 2.5)] == [False, True]


def test_the_bundle_has_its_camera_and_no_paths(bundle, encoder):
    assert Student(bundle).knows(Camera.load(bundle))
    assert encoder not in json.dumps(bundle.manifest)
    assert not list(bundle.folder.glob("checkpoints*"))


def test_a_later_student_is_refused(bundle):
    later = {**bundle.manifest, "student": {"version": 2}}
    with pytest.raises(BundleError, match="upgrade"):
        Student(Bundle(bundle.folder, later))


def test_a_stopped_run_resumes_without_the_vit(data, encoder, tmp_path, monkeypatch):
    def stop(line):
        if line.startswith("Teacher, epoch 1"):
            raise KeyboardInterrupt

    clips = [replace(clip, scene=clip.name) for clip in read_material(data)[:2]]
    settings, lines = PaperSettings(encoder=encoder, width=16, heads=2, **QUICK), []
    with pytest.raises(KeyboardInterrupt):
        recipe.train(clips, tmp_path, settings, stop)
    monkeypatch.delattr(vit.Encoder, "encode")
    manifest = recipe.train(clips, tmp_path, settings, lines.append).manifest
    assert [line[:16] for line in lines if "Teacher" in line] == ["Teacher, epoch 2"]
    assert manifest["provenance"]["preset"] == "paper"
    assert "camera" not in manifest


def test_features_are_kept_by_the_content_of_encoder_and_image(encoder, tmp_path):
    images = np.random.default_rng(0).integers(256, size=(4, 32, 32, 3), dtype=np.uint8)
    first, other = vit.Encoder(encoder, print), vit.Encoder(write_vit(tmp_path, 1), print)
    vit.cached_features(first, images[:2])
    for model in (first, other):
        mixed = images[[3, 1, 3, 0]]
        np.testing.assert_allclose(
            vit.cached_features(model, mixed), model.encode(mixed), atol=0.03
        )


def test_other_weights_are_not_taken_for_a_vit(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "deeper")
    ViTConfig.from_pretrained(folder, num_hidden_layers=2).save_pretrained(folder)
    with pytest.raises(DataError, match="does not hold the weights of a ViT"):
        vit.Encoder(str(folder), print).encode(np.zeros((1, 32, 32, 3), np.uint8))


def test_a_detector_goes_into_the_bundle_and_gives_the_boxes(data, encoder, tmp_path):
    detector = write_detector(tmp_path / "yolo.onnx", [[0, 32, 32, 42, 0.9, 0], *[[0] * 6] * 9])
    settings = Settings(encoder=encoder, detector=str(detector), require_gain=False, **QUICK)
    base = video.learn(data / "2.mkv", tmp_path / "base", masks=[video.zone("0,0,1,0.1")]).folder
    trained = recipe.train(read_material(data)[:2], tmp_path / "out", settings, print, base)
    detector.unlink()
    trained.manifest["student"]["threshold"] = -99
    (box,) = judged(trained, film(0.2))[1][1]
    assert box == pytest.approx((0, 0.5, 0.5, 0.735), abs=0.02)
    for kept in ("camera", "masks"):
        assert trained.manifest[kept] == open_bundle("video", base).manifest[kept]


def test_a_damaged_clip_stops_the_run_unless_it_is_for_testing(data, encoder, tmp_path):
    clips, settings = read_material(data), Settings(encoder=encoder, **QUICK)
    (broken := tmp_path / "broken.mkv").write_bytes(b"not a video")
    clips[2] = replace(clips[2], path=broken, ranges=(Range(1, 2),))
    with pytest.raises(DataError, match=r"Cannot train on .*broken\.mkv"):
        recipe.prepare(clips, settings, print)
    clips[2] = replace(clips[2], split="test")
    _, training, validation = recipe.prepare(clips, settings, print)
    assert {*training.clip, *validation.clip} == {"0.mkv", "1.mkv"}


def test_a_trial_reports_the_teacher_and_scores_the_student(data, encoder):
    assert all(span._contains(getattr(Settings(), name)) for name, span in SEARCH.space.items())
    settings, reports = Settings(encoder=encoder, **QUICK | {"student_epochs": 30}), []
    assert SEARCH.prepare(data, settings, 8)(settings, reports.append) > 0.8
    assert len(reports) == 1
