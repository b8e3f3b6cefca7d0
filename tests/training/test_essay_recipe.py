"""Both essay presets, from a table to a verdict, on a tiny encoder and synthetic essays."""

import csv
import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import BertConfig, BertModel, BertTokenizer
from typer.testing import CliRunner

from vedette.cli.main import program
from vedette.core.errors import DataError
from vedette.essay.model import EssayModel
from vedette.essay.phrases import phrase_logits
from vedette.essay.windows import Speller
from vedette.training.recipes.essay.essays import Essay, material_of, read_essays
from vedette.training.recipes.essay.examples import Examples
from vedette.training.recipes.essay.finishing import (
    assured_threshold,
    calibrate,
    count_false_alarms,
    worst_group_threshold,
)
from vedette.training.recipes.essay.networks import load_encoder
from vedette.training.recipes.essay.noise import with_slips
from vedette.training.recipes.essay.phrases import PhraseFit
from vedette.training.recipes.essay.settings import Settings

SMALL = "the of and to in is that it was for".split()
OWN = {False: "dog mum lunch bus rain".split(), True: "delve realm foster crucial vital".split()}


def text_by(machine, rng, sentences=8):
    words = SMALL + OWN[machine] * 2
    return " ".join(" ".join(rng.choices(words, k=10)).capitalize() + "." for _ in range(sentences))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *SMALL, *OWN[False], *OWN[True]]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("essays") / "essays.csv", random.Random(0)
    with path.open("w", newline="") as file:
        rows = [[text_by(n % 2 == 1, rng), n % 2, f"school {n % 3}"] for n in range(200)]
        csv.writer(file).writerows([["Text", "Label", "source"], *rows])
    return path


def run(folder, verb, table, settings, *options):
    (path := folder / f"{verb}.json").write_text(json.dumps(settings))
    arguments = [verb, table, "--out", folder / verb, "--settings", path, *options]
    result = CliRunner().invoke(program(), ["essay", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return folder / verb


def test_the_default_preset_learns_who_wrote_which_half(encoder, table, tmp_path):
    settings = {"encoder": encoder, "layers": 1, "window_pieces": 32, "batch_pieces": 512}
    settings |= {
        "teacher_epochs": 2,
        "polish_epochs": 1,
        "long_polish_epochs": 2,
        "learning_rate": 0.01,
    }
    bundle = run(tmp_path, "train", table, settings | {"leave_out": ["school 2"]})
    model, rng = EssayModel.load(bundle), random.Random(1)
    human, machine = (text_by(side, rng).split() for side in (False, True))

    assert model.judge(human).score < model.review_from <= model.judge(machine).score
    (passage,) = model.judge(human + machine).passages
    assert (passage.first_word, passage.end_word) == (80, 160)
    assert "school 1" in (card := (bundle / "CARD.md").read_text())
    assert "school 2" not in card
    assert not list(bundle.glob("checkpoints-*"))

    evaluate = ["essay", "evaluate", str(table), "--model", str(bundle), "--json"]
    figures = json.loads(CliRunner().invoke(program(), evaluate).stdout)
    assert "source school 2" in json.dumps(figures["sets"][0])


def test_the_swarm_finds_settings_that_train_the_paper_preset(encoder, table, tmp_path):
    fixed = {"encoder": encoder, "window_pieces": 32, "learning_rate": 0.01}
    found = run(tmp_path, "tune", table, fixed, "--preset=paper", "--sampler=pso", "--trials=3")
    settings = json.loads((found / "settings.json").read_text())
    assert 16 <= settings["batch_size"] <= 64

    settings |= {"epochs": 5, "batch_size": 16}
    model = EssayModel.load(run(tmp_path, "train", table, settings, "--preset=paper"))
    human, machine = (text_by(side, random.Random(1)).split() for side in (False, True))
    assert model.judge(human).score < model.review_from == 0.5 < model.judge(machine).score


def test_a_mixed_window_labels_each_piece_with_its_own_author(encoder, table):
    speller = Speller(load_encoder(encoder)[1])
    settings = Settings(window_pieces=64, mixed_share=1.0, noisy_share=0.0)
    batch = next(Examples(read_essays([table]), speller, settings).epoch(0)[1])
    pieces, machine = batch["pieces"][:, 1:-1].numpy(), batch["machine"].numpy()
    for side in (False, True):
        assert set(machine[np.isin(pieces, speller.spell(OWN[side]).ids)]) == {side}
    assert (machine.min(1) < machine.max(1)).mean() > 0.5


def test_the_phrases_find_a_wrongly_labelled_essay_hardest(encoder, table):
    essays, speller = read_essays([table]), Speller(load_encoder(encoder)[1])
    essays[0] = replace(essays[0], machine=True)
    phrases = PhraseFit(essays, speller)
    assert phrases.difficulty()[0] == 10
    human, machine = (speller.spell(OWN[side]).ids for side in (False, True))
    assert phrase_logits(human, phrases.weights()).sum() < 0
    assert phrase_logits(machine, phrases.weights()).sum() > 0


def test_a_students_special_token_is_only_text(encoder):
    speller = Speller(load_encoder(encoder)[1])
    assert speller.spell(["[CLS]", "\x07", "dog."]).counts.tolist() == [3, 1, 2]


def test_the_threshold_serves_learners_however_few():
    essays = [Essay("", False, "", "", "school", learner=n >= 1000) for n in range(1040)]
    logits = np.concatenate([np.zeros(1000), np.linspace(1, 2, 40)])
    assert (logits[1000:] >= worst_group_threshold(essays, logits, 0.05)).sum() == 2


@pytest.mark.parametrize(("people", "flagged"), [(1, 0), (100, 0), (1000, 1), (10_000, 38)])
def test_the_threshold_allows_for_bad_luck_among_few_people(people, flagged):
    logits = np.arange(float(people))
    assert (logits >= assured_threshold(logits, 0.005)).sum() == flagged


def test_no_false_alarm_still_has_an_upper_bound():
    essays = [Essay("", False, "", "", "school", learner=n < 100) for n in range(300)]
    assert count_false_alarms(essays, np.zeros(300, bool), "").upper == pytest.approx(0.01, 0.01)
    assert count_false_alarms(essays, np.arange(300) < 3, "").learners_rate == 0.03


def test_calibration_ignores_how_common_each_class_is():
    machine = np.arange(22_000) < 2000
    logits = np.random.default_rng(0).normal(np.where(machine, 4, 2))
    curve = calibrate(logits, machine)
    assert (curve.slope, curve.midpoint) == pytest.approx((2, 3), abs=0.1)


@given(st.lists(st.text("ab'-,.é", min_size=1), max_size=30), st.floats(0, 1), st.randoms())
def test_slips_leave_words(words, share, rng):
    assert all(word.split() == [word] for word in with_slips(words, share, rng))


def test_a_prompt_stays_in_one_split(tmp_path):
    rows = "".join(f"essay {n};AI;prompt {n % 20}\n" for n in range(100))
    (path := tmp_path / "class.csv").write_text(f"Spring term\n\ntext;label;prompt_group\n{rows}")
    places = {(essay.group, essay.split) for essay in read_essays([path])}
    assert len(places) == 20
    assert len({split for _, split in places}) > 1


def test_bad_tables_are_named(tmp_path, table):
    (path := tmp_path / "class.csv").write_text("text,label\nAn essay,maybe\n")
    with pytest.raises(DataError, match="row 2 has the label 'maybe'"):
        read_essays([path])
    with pytest.raises(DataError, match="No source or generator is called typo"):
        material_of(read_essays([table]), ["typo"])
    with pytest.raises(DataError, match="needs human and machine essays"):
        material_of([essay for essay in read_essays([table]) if essay.machine])
