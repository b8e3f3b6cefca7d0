"""What real words do to real links: on honest pairs, and on sources that the model never saw.

    pip install -e ".[train]"
    python -m benchmarks.context DATA/urls DATA/qr

Honest texts that mention a QR code, signing in or paying are each paired with ten honest links.
Then, for each fold of sources, a context model is trained without them and asked about their texts,
each with the link that it came with. Finished models are kept in `--out`.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from vedette.core.bundle import MANIFEST
from vedette.qr.judging.context.pressure import demands_of
from vedette.qr.judging.context.words import plain_words
from vedette.training.evaluation.measuring import measure
from vedette.training.evaluation.outcomes import Answers, Outcomes
from vedette.training.recipes.qr import recipe
from vedette.training.recipes.qr.evaluation.models import open_model
from vedette.training.recipes.qr.evaluation.sightings import text_outcomes
from vedette.training.recipes.qr.material import Material, read_material
from vedette.training.recipes.qr.settings import Settings
from vedette.training.recipes.qr.texts import LabelledText

FOLDS = (
    ("phishing_pot", "smishx", "conferences"),
    ("nazario", "email-corpus", "sms-indonesia", "spamassassin"),
)
"""All sources whose texts have links. Each fold has both labels."""
LINKS_PER_TEXT = 10
# No picture is shown to these models, so their eye need not learn.
WORDS_ONLY = Settings(from_scratch=True, keep_link_model=True, stickers=60, sticker_epochs=1)


def honest_pairs(material: Material, split: str) -> list[LabelledText]:
    """Without the texts' own addresses, which would rightly differ from these links."""
    links = [
        link.url
        for link in material.links
        if link.split == split
        and not link.phishing
        and link.source not in WORDS_ONLY.popular_by_construction
    ]
    random = Random(0)
    return [
        replace(text, url=url, as_sent=text.text)
        for text in material.texts
        if text.split == split and not text.phishing and _is_sensitive(text.text)
        for url in random.sample(links, LINKS_PER_TEXT)
    ]


def _is_sensitive(text: str) -> bool:
    return "QR" in text or bool(demands_of(plain_words(text)).wanted)


def unseen_pairs(material: Material, split: str, out: Path) -> Outcomes:
    """Each text is judged by the model that never saw its source."""
    parts = []
    for number, fold in enumerate(FOLDS):
        folder = out / str(number)
        if not (folder / MANIFEST).exists():
            kept = [text for text in material.texts if text.source not in fold]
            recipe.train(Material(material.links, kept), folder, settings=WORDS_ONLY, tell=print)
        texts = [t for t in material.texts if t.source in fold and t.split == split and t.url]
        parts.append(text_outcomes(texts, open_model(folder), f"Left out: {', '.join(fold)}"))
        show(parts[-1])
    return Outcomes(
        "All sources, each left out",
        synthetic=False,
        truth=np.concatenate([part.truth for part in parts]),
        answers=_joined([part.answers for part in parts]),
        groups=[group for part in parts for group in part.groups],
        ablations={"link alone": _joined([part.ablations["link alone"] for part in parts])},
    )


def _joined(parts: Sequence[Answers]) -> Answers:
    scores, levels = zip(*((part.scores, part.levels) for part in parts), strict=True)
    return Answers(np.concatenate(scores), np.concatenate(levels))


def show(outcomes: Outcomes) -> None:
    phishing = int(outcomes.truth.sum())
    print(f"\n{outcomes.title}: {len(outcomes.truth) - phishing:,} honest, {phishing:,} phishing")
    alone = replace(outcomes, answers=outcomes.ablations["link alone"])
    for name, one in (("with the words", outcomes), ("link alone", alone)):
        figures = measure(replace(one, ablations={})).figures
        for key in ("recall_at_1_percent", "recall", "false_alarms", "negative_alert"):
            if f := figures.get(key):
                print(f"  {name}, {key}: {f.value:.2%} ({f.low:.2%} to {f.high:.2%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--split", default="test")
    parser.add_argument("--out", type=Path, default=Path("runs/unseen-texts"))
    arguments = parser.parse_args()
    material = read_material(arguments.data, print)
    pairs = honest_pairs(material, arguments.split)
    show(text_outcomes(pairs, open_model(None), "Honest texts paired with honest links"))
    show(unseen_pairs(material, arguments.split, arguments.out))


if __name__ == "__main__":
    main()
