import numpy as np
import pyarrow as pa
import pytest
import torch
from pyarrow import csv

from tests.ddos.captures import pcap, syn_flood
from tests.ddos.test_incidents import reflection, visits
from tests.ddos.test_tables import exported
from vedette import ddos
from vedette.core.bundle import open_bundle
from vedette.core.errors import DataError
from vedette.training.recipes.ddos import evaluation, recipe
from vedette.training.recipes.ddos.material import read_material
from vedette.training.recipes.ddos.paper import recipe as paper
from vedette.training.recipes.ddos.paper.network import OneStepBiRnn
from vedette.training.recipes.ddos.paper.selection import PUBLISHED, select
from vedette.training.recipes.ddos.paper.smote import smote
from vedette.training.recipes.ddos.search import SEARCH
from vedette.training.recipes.ddos.settings import PaperSettings, Settings

TINY = Settings(
    scenes=60,
    window_epochs=2,
    window_units=8,
    flow_epochs=1,
    flow_units=8,
    flow_members=1,
    synthetic_flows=False,
)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    table = csv.read_csv(pa.BufferReader(exported(visits(150) + reflection(111, 900, count=450))))
    labels = ["Portmap" if number == 17 else "BENIGN" for number in table["Protocol"].to_pylist()]
    splits = ["test" if row % 4 == 0 else "train" for row in range(len(table))]
    csv.write_csv(
        table.append_column("Label", [labels]).append_column("split", [splits]),
        folder / "flows.csv",
    )
    (folder / "flood.pcap").write_bytes(pcap(syn_flood()))
    (folder / "web.pcap").write_bytes(pcap(visits()))
    (folder / "captures.csv").write_text(
        "file,label,vector,victim\nflood.pcap,attack,syn_flood,192.0.2.10\nweb.pcap,benign,,\n"
    )
    return folder


def test_trained_bundle_scans_and_is_evaluated(data, tmp_path):
    bundle = recipe.train(read_material([data], len), tmp_path, TINY, len)
    assert bundle.manifest["flows"]["sources"]["flows.csv, attack rows"] < 450 * 0.8
    assert bundle.read("windows.onnx") != open_bundle("ddos").read("windows.onnx")
    assert ddos.Scanner(tmp_path).scan(data / "flows.csv").level == "alert"
    table, captures = evaluation.outcomes(data, "test", tmp_path, len)
    assert len(table.truth) == 150
    assert np.array_equal(table.answers.flagged, table.truth)
    assert captures.truth.tolist() == [True, False]


def test_search_scores_a_trial(data):
    assert 0.9 < SEARCH.prepare(data / "flows.csv", TINY, 200)(TINY, float) <= 1


def test_paper_preset_learns_and_keeps_the_shipped_window_model(data, tmp_path):
    tables = read_material([data / "flows.csv"], len).tables
    bundle = paper.train(tables, tmp_path, PaperSettings(epochs=10, leak_free=True), len)
    assert bundle.manifest["flows"]["test"]["accuracy"] > 0.95
    assert bundle.read("windows.onnx") == open_bundle("ddos").read("windows.onnx")
    assert ddos.Scanner(tmp_path).scan(data / "flows.csv").level == "alert"


def test_table_without_labels_is_refused(tmp_path):
    (tmp_path / "flows.csv").write_bytes(exported(visits()))
    with pytest.raises(DataError, match="Label"):
        read_material([tmp_path], len)


def test_one_step_equals_the_recurrent_layer():
    layer, values = OneStepBiRnn(5, 4), torch.randn(3, 5)
    rnn = torch.nn.RNN(5, 4, bias=False, batch_first=True, bidirectional=True)
    rnn.weight_ih_l0.data, rnn.weight_ih_l0_reverse.data = layer.weight.data.chunk(2)
    assert torch.allclose(layer(values), rnn(values[:, None])[0][:, 0], atol=1e-6)


def test_selection_keeps_what_informs_and_drops_copies_and_noise():
    first, second, noise = np.random.default_rng(0).normal(size=(3, 2000))
    values = np.column_stack([first, first, second, noise, np.ones(2000)])
    assert select(values, first + second > 0) in ([0, 2], [1, 2])
    assert len(set(PUBLISHED)) == 37


def test_smote_balances_with_points_between_near_neighbours():
    rare = np.concatenate([np.arange(6), np.arange(6) + 100])
    values = np.concatenate([rare, np.full(200, 50)]).astype(np.float32)[:, None]
    made, attack = smote(values, values[:, 0] == 50, np.random.default_rng(0))
    assert attack.mean() == 0.5
    assert (made[~attack] % 100 <= 5).all()
    assert len(np.unique(made[~attack])) > 150
