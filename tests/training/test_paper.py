import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import DistilBertConfig, DistilBertForMaskedLM, DistilBertModel

from vedette.core.bundle import open_bundle
from vedette.core.errors import BundleError, DataError
from vedette.qr.judging.sighting import Sighting
from vedette.training.distillation import distillation_loss
from vedette.training.recipes.qr.paper import inputs, pool, pretrained, recipe
from vedette.training.recipes.qr.paper.mobilenet import MobileNet
from vedette.training.recipes.qr.paper.network import Shield, count_parameters
from vedette.training.recipes.qr.paper.running import INPUTS, PaperModel, figures
from vedette.training.recipes.qr.paper.settings import Settings
from vedette.training.recipes.qr.paper.text import FrozenText, StudentText, TeacherText
from vedette.training.recipes.qr.pictures import Seen

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "verify", "password", "lunch", "menu"]
TINY = {"vocab_size": 64, "dim": 32, "hidden_dim": 32, "n_layers": 4, "n_heads": 2}


@pytest.fixture(scope="module", autouse=True)
def small_and_offline():
    def download(*_):
        raise OSError("no network in tests")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretrained, "hf_hub_download", download)
        for module in (inputs, pool):
            patch.setattr(module, "PICTURE_PIXELS", 32)
        yield


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """A settings file that names two tiny, random encoders."""
    text, picture = tmp_path_factory.mktemp("text"), tmp_path_factory.mktemp("picture")
    torch.manual_seed(0)
    DistilBertForMaskedLM(DistilBertConfig(**TINY)).save_pretrained(text)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(text / "tokenizer.json"))
    mobilenet = MobileNet()
    # Without statistics for its batch norms, a random one gives the same for every picture.
    torch.optim.swa_utils.update_bn([torch.randn(16, 3, 32, 32)], mobilenet)
    save_file(mobilenet.state_dict(), picture / "model.safetensors")
    chosen = {"text_encoder": str(text), "picture_encoder": str(picture), "batch_size": 10}
    chosen |= {"teacher_epochs": 3, "student_epochs": 3, "learning_rate": 0.002}
    (path := text / "settings.json").write_text(json.dumps(chosen))
    return path


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("posters"), np.random.default_rng(0)
    rows = []
    for number, split in enumerate(["train"] * 41 + ["val"] * 10 + ["test"] * 10):
        phishing = bool(number % 2)
        picture = folder / f"{number}.png"
        Image.fromarray(random.integers(256, size=(40, 30, 3), dtype=np.uint8)).save(picture)
        link = f"https://login-{number}.test/" if phishing else f"https://example.com/{number}"
        text = ("verify password " if phishing else "lunch menu ") * (1 + number % 5)
        rows.append(Seen(Sighting(link, text), phishing, split, "made up", picture=picture))
    return rows


@pytest.fixture(scope="module")
def bundle(seen, settings, tmp_path_factory):
    return recipe.train(seen, tmp_path_factory.mktemp("bundle"), settings, lambda _: None)


def test_the_student_learns_what_tells_the_labels_apart(bundle, seen):
    test = [row for row in seen if row.split == "test"]
    assert PaperModel(bundle).answers(test).flagged.tolist() == [row.phishing for row in test]


def test_the_manifest_records_what_the_bundle_answers(bundle, seen):
    provenance = bundle.manifest["provenance"]
    rows = [row for row in seen if row.split == "val"]
    scores = PaperModel(bundle).answers(rows).scores
    measured = figures(scores, np.array([row.phishing for row in rows]))
    assert list(provenance["validation"]) == ["teacher", "float student", "INT8 student"]
    assert provenance["validation"]["INT8 student"] == measured
    assert provenance["rows"] == {"train": 41, "val": 10}
    assert [len(curve) for curve in provenance["curves"].values()] == [3, 3]
    assert "| made up | 26 | 25 |" in bundle.read("CARD.md").decode()


def test_quantising_more_than_halves_the_file(bundle):
    exact = (bundle.folder / recipe.FLOAT_STUDENT_FILE).stat().st_size
    assert len(bundle.read("student.onnx")) < exact / 2


def test_levels_follow_the_published_thresholds(bundle):
    class Fixed:
        chances = iter([0.49, 0.5, 0.79, 0.81])

        def run(self, _):
            chance = next(self.chances)
            return [np.log([[1 - chance, chance]])]

    model = PaperModel(bundle)
    model.network = Fixed()
    levels = model.answers([Seen(Sighting("x"), False)] * 4).levels
    assert levels.tolist() == ["clear", "review", "review", "alert"]


def test_a_withheld_input_is_a_blank_one(bundle, seen):
    model, row = PaperModel(bundle), seen[0]
    blanks = {
        ("picture",): replace(row, picture=None),
        ("words",): replace(row, sighting=Sighting(row.sighting.payload)),
        ("link", "reputation"): replace(row, sighting=Sighting("", row.sighting.text)),
    }
    for names, blank in blanks.items():
        assert model.answers([row], frozenset(names)).scores == model.answers([blank]).scores
    for name in INPUTS:
        assert model.answers([row], frozenset({name})).scores != model.answers([row]).scores
    with pytest.raises(ValueError, match="no input named text"):
        model.answers([row], frozenset({"text"}))


def test_odd_rows_are_answered(bundle):
    odd = [Sighting("WIFI:S:a;;", "menu " * 900), Sighting("аpple.test/" * 99, "\ud800")]
    model = PaperModel(bundle)
    assert len(model.answers([Seen(one, False) for one in odd]).scores) == 2
    assert len(model.answers([]).scores) == 0


def test_a_default_bundle_is_refused():
    with pytest.raises(BundleError, match="not a bundle of the paper preset"):
        PaperModel(open_bundle("qr"))


def test_an_interrupted_run_resumes_to_the_same_student(bundle, seen, settings, tmp_path):
    told = []

    def tell(line):
        told.append(line.partition(" of ")[0])
        if told[-1] in ("teacher, epoch 2", "student, epoch 1"):
            raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            recipe.train(seen, tmp_path, settings, tell)
    resumed = recipe.train(seen, tmp_path, settings, tell)
    assert sum("epoch" in line for line in told) == 6
    assert resumed.read("student.onnx") == bundle.read("student.onnx")
    assert not list(tmp_path.glob("checkpoints*"))


def test_rows_without_a_picture_or_of_one_class_are_refused(seen, settings, tmp_path):
    rows = [replace(row, picture=None) if row.phishing else row for row in seen]
    with pytest.raises(DataError, match="0 phishing and 21 honest"):
        recipe.train(rows, tmp_path, settings, print)


def test_bad_pictures_are_named_before_any_download(seen, tmp_path):
    (cut := tmp_path / "cut.png").write_bytes(seen[0].picture.read_bytes()[:200])
    rows = [*seen, replace(seen[0], picture=cut), replace(seen[0], picture=tmp_path / "gone.png")]
    with pytest.raises(DataError, match=r"cut\.png: .*damaged.*\n.*gone\.png"):
        recipe.train(rows, tmp_path, None, print)


def test_a_download_is_announced_first():
    told = []
    with pytest.raises(DataError, match="cannot be downloaded"):
        pretrained.load_pretrained(Settings(text_encoder="nobody/nothing"), told.append)
    assert told == ["Downloading config.json of nobody/nothing from the Hugging Face hub"]


def test_an_encoder_loads_whole_or_not_at_all(settings, tmp_path):
    chosen = Settings(**json.loads(settings.read_text()))
    path = shutil.copy(f"{chosen.picture_encoder}/model.safetensors", tmp_path)
    weights = load_file(f"{chosen.picture_encoder}/model.safetensors")
    loaded = pretrained.load_pretrained(replace(chosen, seed=1), print).teacher.picture
    assert torch.equal(loaded.conv_stem.weight, weights.pop("conv_stem.weight"))
    save_file(weights, path)
    with pytest.raises(DataError, match="weights of timm's MobileNetV3-small"):
        pretrained.load_pretrained(replace(chosen, picture_encoder=str(tmp_path)), print)


def test_the_two_halves_give_distilberts_first_token():
    torch.manual_seed(0)
    encoder = DistilBertModel(DistilBertConfig(**TINY, initializer_range=0.3)).eval()
    tokens, mask = torch.randint(64, (19, 12)), torch.arange(12) < torch.randint(2, 13, (19, 1))
    expected = encoder(tokens, mask).last_hidden_state[:, 0]
    found = TeacherText(encoder)(FrozenText(encoder)(tokens, mask), mask)
    assert torch.allclose(found, expected, atol=1e-4)


def test_the_student_has_the_published_size():
    assert round(count_parameters(Shield(StudentText(119_547), 256)), -5) == 8_400_000


@given(st.text(max_size=300))
def test_any_payload_fits_the_published_alphabet(payload):
    symbols = inputs.link_symbols(payload)
    assert symbols.shape == (256,)
    assert symbols.max() < inputs.LINK_SYMBOLS == 79
    assert np.count_nonzero(symbols) == min(len(payload), 256)


def test_the_distillation_loss_is_the_published_one():
    # At T = 4 the teacher says 1/4 and 3/4, and the student a half each.
    teacher = torch.tensor([[0, 4 * math.log(3)]] * 2)
    divergence = 0.25 * math.log(0.5) + 0.75 * math.log(1.5)
    loss = distillation_loss(torch.zeros(2, 2), teacher, torch.tensor([0, 1]))
    assert loss.item() == pytest.approx(0.3 * math.log(2) + 0.7 * 16 * divergence)
