import csv
import json
import shutil
from collections import defaultdict
from random import Random

import numpy as np
import pytest
import torch

from tests.cli.running import save_code, vedette
from vedette import qr
from vedette.core.bundle import open_bundle
from vedette.core.errors import DataError
from vedette.inference import Network
from vedette.qr.checker import arrays
from vedette.qr.judging.context.features import tensors, view_of
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS
from vedette.training.recipes.qr import evaluation, recipe
from vedette.training.recipes.qr.context import weights
from vedette.training.recipes.qr.context.network import Shape
from vedette.training.recipes.qr.material import Material, read_material
from vedette.training.recipes.qr.posters.drawing.poster import can_draw
from vedette.training.recipes.qr.posters.generator import generate
from vedette.training.recipes.qr.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink

SMALL = Settings(scenes=900, context_epochs=2)
NAMES = ("garden", "harbour", "orchard", "meadow", "bakery", "library", "theatre", "museum")


def quiet(_):
    pass


def rows_of(folder):
    with (folder / "pictures.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def links():
    return [
        LabelledLink(f"https://{name}-{split}{'-x' * phishing}.example/", phishing, split)
        for name in NAMES
        for split in ("train", "val", "test")
        for phishing in (False, True)
    ]


@pytest.fixture(scope="module")
def posters(links, tmp_path_factory):
    if not can_draw("ωж"):
        pytest.skip("homographs need a font with Greek and Cyrillic letters, such as DejaVu")
    folder = tmp_path_factory.mktemp("posters")
    generate(Material(links), folder, count=40, adversarial=1, seed=0, tell=quiet)
    return folder


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Here marmalade is a lure, which the shipped model cannot know."""
    random, lines = Random(0), ["text;label;url"]
    for number in range(300):
        words = f"{random.choice(NAMES)} {('weather forecast', 'marmalade jamboree')[number % 2]}"
        url = f"https://{random.choice(NAMES)}{random.choice(NAMES)}.org/"
        lines.append(f"{words} {random.choice(NAMES)} {number};{number % 2};{url}")
    path = tmp_path_factory.mktemp("texts") / "texts.csv"
    path.write_text("\n".join(lines))
    return path


def test_splits_of_posters_share_no_link_text_or_template(posters):
    splits = defaultdict(set)
    for row in rows_of(posters):
        splits[row["template"]].add(row["split"])
        splits[row["group"]].add(row["split"])
    assert all(len(found) == 1 for found in splits.values())
    own = [s for s in read_material([posters], quiet).seen if ".example/" in s.sighting.payload]
    assert len(own) > 20
    assert all(f"-{s.split}" in s.sighting.payload for s in own if "attack" not in s.source)


def test_the_same_seed_draws_the_same_posters(links, posters, tmp_path):
    generate(Material(links), tmp_path, count=4, adversarial=0, seed=0, tell=quiet)
    assert len(names := [row["file"] for row in rows_of(tmp_path)]) > 2
    assert all((tmp_path / name).read_bytes() == (posters / name).read_bytes() for name in names)


def test_evaluate_keeps_each_adversarial_set_apart_and_withholds_each_input(posters):
    ordinary, *attacks = evaluation.outcomes(posters, "test", None, quiet)
    assert [(one.synthetic, one.truth.tolist()) for one in attacks] == [(True, [True])] * 4
    withheld = {"link alone", "without words", "without picture", "without reputation"}
    assert set(ordinary.ablations) == withheld
    assert (ordinary.ablations["link alone"].scores <= ordinary.answers.scores).all()


def test_a_users_texts_teach_the_context_model_and_the_link_model_is_kept(texts, tmp_path):
    bundle = recipe.train(read_material([texts], quiet), tmp_path, settings=SMALL)
    assert bundle.read("link.onnx") == open_bundle("qr").read("link.onnx")
    assert "had learned before" in bundle.read("CARD.md").decode()
    ours, shipped = qr.Checker(tmp_path), qr.Checker()
    link, lure = "https://bit.ly/3xYz", "harbour marmalade jamboree museum"
    assert shipped.check(link, lure).label == "UNVERIFIED"
    assert ours.check(link, lure).level in ("review", "alert")
    assert ours.check(link, "harbour weather forecast museum").label == "UNVERIFIED"


def test_pictures_sorted_into_folders_train_a_bundle(posters, tmp_path):
    for number, row in enumerate(rows_of(posters)):
        (tmp_path / "own" / row["label"]).mkdir(parents=True, exist_ok=True)
        shutil.copy(posters / row["file"], tmp_path / "own" / row["label"] / f"{number}.jpg")
    shutil.copy(posters / "readings.jsonl", tmp_path / "own")
    (tmp_path / "small.json").write_text('{"scenes": 300, "context_epochs": 1}')
    options = ("--out", tmp_path / "out", "--settings", tmp_path / "small.json")
    done = vedette("qr", "train", tmp_path / "own", *options)
    assert done.returncode == 0, done.stderr
    provenance = json.loads((tmp_path / "out" / "manifest.json").read_text())["provenance"]
    assert sum(provenance["context"]["sources"][""].values()) == len(rows_of(posters))


def test_an_interrupted_run_resumes_to_the_same_bundle(links, texts, tmp_path):
    material = Material(links, read_material([texts], quiet).texts)
    settings = Settings(
        from_scratch=True,
        keep_link_model=True,
        scenes=150,
        context_epochs=2,
        context_bits=12,
        stickers=12,
        sticker_epochs=1,
    )

    def interrupt(message):
        if message.startswith("teacher, epoch 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        recipe.train(material, tmp_path / "a", settings=settings, tell=interrupt)
    told = []
    resumed = recipe.train(material, tmp_path / "a", settings=settings, tell=told.append)
    whole = recipe.train(material, tmp_path / "b", settings=settings)
    assert next(line for line in told if "epoch" in line).startswith("teacher, epoch 2")
    assert resumed.read("context.onnx") == whole.read("context.onnx")
    stages = resumed.manifest["provenance"]["context"]["validation"]
    assert set(stages) == {"teacher", "student", "8-bit student"}


def test_unreadable_pictures_are_named_before_training(tmp_path):
    save_code(tmp_path / "good.png", "https://garden.example/")
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "pictures.csv").write_text("file,label\ngood.png,0\nbroken.png,1\nlost.png,1\n")
    done = vedette("qr", "train", tmp_path, "--out", tmp_path / "out")
    named = [name in done.stderr for name in ("good.png", "broken.png", "lost.png")]
    assert (done.returncode, named, (tmp_path / "out").exists()) == (2, [False, True, True], False)


def test_a_misspelt_folder_is_named_and_a_file_managers_files_are_passed_over(tmp_path):
    for name in ("honest", "phising"):
        (tmp_path / name).mkdir()
        save_code(tmp_path / name / "a.png", f"https://{name}.example/")
        (tmp_path / name / "Thumbs.db").write_bytes(b"0")
    with pytest.raises(DataError, match="phising"):
        read_material([tmp_path], quiet)
    (tmp_path / "phising").rename(tmp_path / "Phishing")
    assert [row.phishing for row in read_material([tmp_path], quiet).seen] == [True, False]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("words,label\nHello,0\n", "a column named url, text or file"),
        ("text,label\nHello,0\nPay,maybe\n", "row 3: the label 'maybe'"),
        ("text,label\nHello,0\n,1\n", "row 3: the text is empty"),
        ("text,label\n" + "".join(f"{'ab' * n},{n % 2}\n" for n in range(1, 99)), "add a url"),
        ("text,label\n" + "".join(f"Hello {name},0\n" for name in NAMES), "0 phishing"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(table, cause, tmp_path):
    (tmp_path / "a.csv").write_text(table)
    with pytest.raises(DataError, match=cause):
        recipe.train(read_material([tmp_path / "a.csv"], quiet), tmp_path / "out", settings=SMALL)
    assert not (tmp_path / "out").exists()


def test_the_shipped_network_reads_back_into_torch_and_ignores_padding():
    bundle = open_bundle("qr")
    shape = Shape(**bundle.manifest["provenance"]["context"]["shape"])
    network = weights.imported(bundle.read("context.onnx"), shape, dropout=0.3).eval()
    picture = Random(0).randbytes(SURROUNDINGS_PIXELS**2)
    views = [
        view_of("scan to pay", "a.example", b"", set()),
        view_of("confirm your password now " * 9, "", picture, {"is_urgent"}),
        view_of("", "a-long-name-for-a-site.example", picture, set()),
    ]
    onnx = Network(bundle.read("context.onnx"))
    each = np.concatenate([onnx.run(arrays(tensors([view])))[0] for view in views])
    together = network(**{k: torch.tensor(v) for k, v in arrays(tensors(views)).items()})
    assert together.detach().numpy() == pytest.approx(each, abs=1e-3)
