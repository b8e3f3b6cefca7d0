"""The search behind `vedette qr tune`: how the link model's three members are trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from optuna.distributions import FloatDistribution, IntDistribution

from vedette.core.bundle import open_bundle
from vedette.core.errors import DataError
from vedette.qr.reputation.lists import load_knowledge
from vedette.qr.results import DETECTOR
from vedette.training.metrics import Scores, low_alarm_recall
from vedette.training.recipes.qr.link import examples
from vedette.training.recipes.qr.link.batches import Pool
from vedette.training.recipes.qr.link.fitting import Member, build_members, fit_member, link_logits
from vedette.training.recipes.qr.link.recipe import split_links
from vedette.training.recipes.qr.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink, read_links
from vedette.training.tuning.search import Report, Search


@dataclass(frozen=True)
class Ground:
    """The examples that all trials share, as no setting in the space changes them."""

    suffixes: int
    training: Pool
    validation: Pool

    def answers(self, member: Member) -> Scores:
        """Train one member, and give its logit for each validation link."""
        with TemporaryDirectory(prefix="vedette-trial-") as folder:
            checkpoint = Path(folder, "member.pt")
            fit_member(member, self.training, self.validation, checkpoint, lambda _: None)
        return link_logits(member.network, self.validation)

    def score(self, answers: Sequence[Scores]) -> float:
        """The members' plain sum stands in for the blend, which is fitted on these very rows."""
        return low_alarm_recall(np.sum(answers, axis=0), self.validation.phishing)

    def fit(self, settings: Settings, report: Report) -> float:
        """Train the members in turn. The slowest is last, so that pruning saves most."""
        answers: list[Scores] = []
        for member in build_members(self.suffixes, settings).values():
            if answers:
                report(self.score(answers))
            answers.append(self.answers(member))
        return self.score(answers)


def read_ground(data: Path, base: Settings, rows: int | None) -> Ground:
    """At most `rows` links of the train split and of the validation split, and none of test."""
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
    return Ground(len(suffixes), Pool(learned, suffixes), Pool(held_out, suffixes))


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
    prepare=lambda data, base, rows: read_ground(data, base, rows).fit,
)
