"""The shipped judgement beside the paper preset's INT8 student, in CPU time on one thread.

    pip install -e ".[train,pretrained]"
    python -m benchmarks.paper_student POSTERS BUNDLE [--stages]

Each sighting is judged alone, by both in turn. Neither side pays for decoding, OCR or scaling its
picture. `--stages` scores the teacher and both students in place of timing.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from vedette.core.bundle import MANIFEST, Bundle, open_bundle
from vedette.inference import Network
from vedette.qr.checker import Checker, arrays
from vedette.qr.judging.judge import CONTEXT_NETWORK, LINK_NETWORK, Judge
from vedette.qr.reputation.lists import load_knowledge
from vedette.training.recipes.qr.material import Seen, read_material
from vedette.training.recipes.qr.paper.inputs import read_pixels
from vedette.training.recipes.qr.paper.running import STUDENT_FILE, PaperModel, feed, figures

SIGHTINGS, ROUNDS = 500, 3

tell = partial(print, file=sys.stderr)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def compare(title: str, pairs: Sequence[tuple[Callable[[], object], Callable[[], object]]]) -> None:
    """The median round's mean. The first round also warms up, and the median passes it over."""
    rounds = []
    for _ in range(ROUNDS):
        times = [(milliseconds(ours), milliseconds(theirs)) for ours, theirs in pairs]
        rounds.append([statistics.mean(side) for side in zip(*times, strict=True)])
    own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
    print(f"{title:20} {own:10.2f} {other:10.2f} {other / own:6.2f}")


def time_both(rows: Sequence[Seen], bundle: Bundle) -> None:
    shipped, checker, student = open_bundle("qr"), Checker(local=False), PaperModel(bundle)
    judge = Judge(shipped.manifest, load_knowledge(shipped.read))
    networks = {name: Network(shipped.read(name)) for name in (LINK_NETWORK, CONTEXT_NETWORK)}

    def our_networks(runs):
        return [networks[name].run(inputs) for name, inputs in runs]

    def their_whole(sighting, pixels):
        return student.network.run(feed(student.encoder, sighting, pixels))

    alone, whole = [], []
    for row in random.Random(0).sample(rows, min(SIGHTINGS, len(rows))):
        sighting, pixels = row.sighting, read_pixels(row.picture)
        runs = [(run.network, arrays(run.inputs)) for run in judge.open([sighting]).runs]
        inputs = feed(student.encoder, sighting, pixels)
        alone.append((partial(our_networks, runs), partial(student.network.run, inputs)))
        whole.append((partial(checker.judge, [sighting]), partial(their_whole, sighting, pixels)))
    print(f"{f'{len(whole):,} sightings':20} {'Vedette ms':>10} {'student ms':>10} {'ratio':>6}")
    compare("Networks alone", alone)
    compare("With preprocessing", whole)
    sizes = [
        sum((one.folder / name).stat().st_size for name in (MANIFEST, *one.manifest["files"])) / 1e6
        for one in (shipped, bundle)
    ]
    print(f"{'Bundle, MB':20} {sizes[0]:10.2f} {sizes[1]:10.2f} {sizes[1] / sizes[0]:6.2f}")


def score_stages(rows: Sequence[Seen], bundle: Bundle) -> None:
    from safetensors.torch import load_file

    from vedette.training.recipes.qr.paper import recipe
    from vedette.training.recipes.qr.paper.card import figures_table
    from vedette.training.recipes.qr.paper.fitting import logits_of
    from vedette.training.recipes.qr.paper.inputs import Encoder
    from vedette.training.recipes.qr.paper.pool import Pool, store_pictures
    from vedette.training.recipes.qr.paper.pretrained import load_pretrained
    from vedette.training.recipes.qr.paper.settings import Settings

    provenance, every = bundle.manifest["provenance"], range(len(rows))
    pretrained = load_pretrained(Settings(**provenance["settings"]), tell)
    pretrained.teacher.load_state_dict(load_file(bundle.folder / recipe.TEACHER_FILE))
    exact = (bundle.folder / recipe.FLOAT_STUDENT_FILE).read_bytes()
    quantised = bundle.read(STUDENT_FILE)
    with tempfile.TemporaryDirectory() as folder:
        pictures = store_pictures(rows, Path(folder, "pictures"))
        pool = Pool(rows, pictures, Encoder(bundle.read), pretrained.frozen, Path(folder, "words"))
        logits = logits_of(pretrained.teacher, pool, every, teacher=True)
        scores = recipe.stage_scores(logits, exact, quantised, pool, every)
    print(f"{len(rows):,} codes, of which {pool.phishing.sum():,} are phishing")
    print(figures_table({name: figures(some, pool.phishing) for name, some in scores.items()}))
    print(", ".join(f"{name}: {n:,} parameters" for name, n in provenance["parameters"].items()))
    print(f"float student: {len(exact) / 1e6:.2f} MB, INT8 student: {len(quantised) / 1e6:.2f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("posters", type=Path)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--stages", action="store_true")
    arguments = parser.parse_args()
    bundle = open_bundle("qr", arguments.bundle)
    rows = [r for r in read_material([arguments.posters], tell).seen if r.split == arguments.split]
    (score_stages if arguments.stages else time_both)(rows, bundle)


if __name__ == "__main__":
    main()
