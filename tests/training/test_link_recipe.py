import json
import random
import string

import onnx
import pytest

from tests.cli.running import vedette
from vedette import qr
from vedette.core.bundle import shipped_folder
from vedette.training.evaluation.measuring import measure
from vedette.training.recipes.qr.evaluation.links import link_outcomes
from vedette.training.recipes.qr.link import examples
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.lists import read_lists
from vedette.training.recipes.qr.table import LabelledLink, read_links

TINY = {"cnn_epochs": 1, "cnn_channels": 8, "gram_epochs": 2, "gram_bits": 12}


def synthetic_links(count, seed):
    """Here a garden is phishing and a harbour honest, which the shipped model cannot know."""
    rng = random.Random(seed)
    for number in range(count):
        name = "".join(rng.choices(string.ascii_lowercase, k=6))
        yield f"https://{name}-{('harbour', 'garden')[number % 2]}.example/", number % 2


def write_table(path, rows):
    path.write_text("url,label\n" + "".join(f"{url},{label}\n" for url, label in rows))
    return path


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "tiny.json").write_text(json.dumps(TINY))
    table = write_table(folder / "links.csv", synthetic_links(1500, seed=0))
    done = vedette(
        "qr", "train", table, "--out", folder / "out", "--settings", folder / "tiny.json"
    )
    assert done.returncode == 0, done.stderr
    return folder / "out"


@pytest.fixture(scope="module")
def knowledge():
    return read_lists(None).knowledge


def test_a_trained_bundle_has_learned_its_data(bundle, tmp_path):
    unseen = write_table(tmp_path / "unseen.csv", synthetic_links(400, seed=1))
    done = vedette("qr", "evaluate", unseen, "--model", bundle, "--json")
    figures = json.loads(done.stdout)["sets"][0]["figures"]
    assert figures["recall"]["value"] > 0.95
    assert figures["false_alarms"]["value"] < 0.1


def test_a_bundle_is_quantised_and_holds_no_checkpoint_or_row(bundle):
    names = {path.name for path in bundle.iterdir()}
    assert names == {path.name for path in shipped_folder("qr").iterdir()}
    tables = onnx.load(bundle / "link.onnx").graph.initializer
    assert max(tables, key=lambda table: table.dims[:1]).data_type == onnx.TensorProto.UINT8
    assert "-garden" not in (bundle / "manifest.json").read_text()


def test_one_class_is_refused_before_training(tmp_path):
    table = write_table(tmp_path / "a.csv", ((url, 1) for url, _ in synthetic_links(200, seed=0)))
    done = vedette("qr", "train", table, "--out", tmp_path / "out")
    assert (done.returncode, "0 honest rows" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_domain_never_lies_in_two_splits(knowledge):
    links = [LabelledLink(f"https://{k}.site{n}.example/", False) for n in range(99) for k in "ab"]
    splits = [link.split for link in examples.assign_splits(links, knowledge)]
    assert splits[::2] == splits[1::2]
    assert set(splits) == {"train", "val"}


def test_short_links_and_forms_teach_the_model_nothing(knowledge):
    urls = ["https://cutt.ly/abc", "https://forms.gle/abc", "https://collect.test/"]
    links = [LabelledLink(url, True) for url in urls]
    assert len(examples.labelled_examples(links, knowledge, Settings())) == 1


def test_extra_hosts_never_include_held_out_or_phishing_domains(knowledge):
    links = [
        LabelledLink("https://a.example/", False, "test"),
        LabelledLink("https://b.example/", False, "val"),
        LabelledLink("https://c.example/", True, "train"),
    ]
    hosts = ["x.a.example", "b.example", "c.example", "d.example"]
    (kept,) = examples.presumed_examples(hosts, links, knowledge, per_epoch=1)
    assert kept.view.host == b"\x01\x02d\x03"


def test_the_shipped_model_keeps_its_false_alarm_rates_on_validation_links(shared_data):
    links = [link for link in read_links(shared_data / "urls") if link.split == "val"]
    figures = measure(link_outcomes(links, qr.Checker(), "Links")[0], resamples=0).figures
    assert figures["false_alarms"].value <= 0.007
    assert figures["negative_alert"].value <= 0.0005
    assert figures["negative_inconclusive"].value <= 0.05
    assert figures["recall"].value >= 0.75
