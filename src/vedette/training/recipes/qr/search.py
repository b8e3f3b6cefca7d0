"""The search behind `vedette qr tune`: how the link model's three members are trained."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from optuna.distributions import FloatDistribution, IntDistribution

from vedette.core.bundle import open_bundle
from vedette.core.errors import DataError
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.results import DETECTOR
from vedette.training.metrics import low_alarm_recall
from vedette.training.recipes.qr.link import examples
from vedette.training.recipes.qr.link.batches import Pool
from vedette.training.recipes.qr.link.fitting import build_members, fit_member, link_logits
from vedette.training.recipes.qr.link.recipe import split_links
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink, read_links
from vedette.training.tuning.search import Fit, Report, Search


def _prepare(data: Path, base: Settings, rows: int | None) -> Fit[Settings]:
    """No setting in the space changes the examples, so all trials share them."""
    knowledge = load_knowledge(open_bundle(DETECTOR).read)
    links = split_links([link for link in read_links(data) if link.split != "test"], knowledge)
    training = _sample([k for k in links if k.split == "train"], rows)
    natural = _sample(
        [k for k in links if k.split == "val" and k.source not in base.popular_by_construction],
        rows,
    )
    learned = examples.labelled_examples(training, knowledge, base)
    held_out = examples.labelled_examples(natural, knowledge, base)
    if any(len({example.phishing for example in part}) < 2 for part in (learned, held_out)):
        advice = "" if rows is None else " Raise --rows."
        raise DataError(f"Too few rows of each label are web links on ordinary sites.{advice}")
    learned += examples.synthetic_examples(training, knowledge, base, variety=4)
    held_out += examples.synthetic_examples(natural, knowledge, base, variety=1)
    suffixes = examples.suffix_vocabulary(learned)
    pool, validation = Pool(learned, suffixes), Pool(held_out, suffixes)

    def fit(settings: Settings, report: Report) -> float:
        # The members' plain mean stands in for the blend, which is fitted on these very rows.
        logits = np.zeros(len(held_out))
        with TemporaryDirectory(prefix="vedette-trial-") as folder:
            for done, member in enumerate(build_members(len(suffixes), settings).values()):
                if done:
                    report(low_alarm_recall(logits, validation.phishing))
                fit_member(member, pool, validation, Path(folder, f"{done}.pt"), lambda _: None)
                logits += link_logits(member.network, validation)
        return low_alarm_recall(logits, validation.phishing)

    return fit


def _sample(links: Sequence[LabelledLink], rows: int | None) -> Sequence[LabelledLink]:
    return links if rows is None or rows >= len(links) else Random(0).sample(links, rows)


SEARCH = Search(
    settings=Settings,
    space={
        "linear_rate": FloatDistribution(3e-3, 0.5, log=True),
        "linear_decay": FloatDistribution(1e-4, 0.1, log=True),
        "linear_dropout": FloatDistribution(0.0, 0.8),
        "bag_rate": FloatDistribution(1e-3, 0.2, log=True),
        "bag_decay": FloatDistribution(1e-4, 0.3, log=True),
        "bag_dropout": FloatDistribution(0.0, 0.8),
        "gram_epochs": IntDistribution(2, 8),
        "cnn_rate": FloatDistribution(3e-4, 2e-2, log=True),
        "cnn_decay": FloatDistribution(1e-3, 0.5, log=True),
        "cnn_epochs": IntDistribution(2, 8),
        "cnn_channels": IntDistribution(64, 160, step=32),
    },
    measure="validation recall at low false-alarm rates",
    prepare=_prepare,
)
