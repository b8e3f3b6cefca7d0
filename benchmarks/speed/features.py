"""Each feature's inputs and peers. A job is a file, or a folder of files, that one call judges."""

import pickle
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from benchmarks import gateway_files, synthetic_posters
from benchmarks.ddos.speed import read_mixture, write_mixture
from benchmarks.speed.peers import tree_inputs
from benchmarks.video import baseline
from tests.malware.programs import program
from vedette import video


@dataclass(frozen=True)
class Size:
    """Different jobs of one size."""

    title: str
    jobs: list[Path]


class Bench:
    """Where a feature's inputs and its peers' models are made."""

    def __init__(self, data: Path, folder: Path, seed: int) -> None:
        self.data, self.folder, self.seed = data, folder, seed
        self.random = random.Random(seed)
        self._numbers = count()

    def file(self, content: bytes | str, ending: str = "", folder: Path | None = None) -> Path:
        path = (folder or self.folder) / f"{next(self._numbers):06}{ending}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def files(self, contents: Iterable[bytes | str], ending: str = "") -> Path:
        folder = self.folder / str(next(self._numbers))
        folder.mkdir()
        for content in contents:
            self.file(content, ending, folder)
        return folder

    def keep(self, name: str, model: object) -> None:
        (self.folder / f"{name}.pickle").write_bytes(pickle.dumps(model))

    def sample(self, rows: list, size: int) -> list:
        return self.random.sample(rows, size)


@dataclass(frozen=True)
class Feature:
    """`prepare` returns a job to warm up on, then the sizes from the smallest."""

    name: str
    detector: str
    title: str
    prepare: Callable[[Bench], tuple[Path, list[Size]]]
    peers: dict[str, str]
    """Functions of `peers`, with their titles."""


def _links(bench: Bench) -> tuple[Path, list[Size]]:
    table = bench.data / "urls" / "urls.parquet"
    train, test = (
        pq.read_table(table, columns=["url", "label"], filters=[("split", "=", split)])
        for split in ("train", "test")
    )
    train = train.take(bench.sample(range(len(train)), 2000)).to_pydict()
    grams = HashingVectorizer(analyzer="char", ngram_range=(3, 5), n_features=2**18)
    bench.keep("grams", make_pipeline(grams, LogisticRegression()).fit(*train.values()))
    links = iter(bench.sample(test["url"].to_pylist(), len(test)))

    def lists(length: int, number: int) -> list[Path]:
        return [bench.file("\n".join(islice(links, length)), ".txt") for _ in range(number)]

    return lists(200, 1)[0], [
        Size("1 link", lists(1, 500)),
        Size("1,000 links", lists(1000, 3)),
        Size("10,000 links", lists(10_000, 1)),
    ]


def _posters(bench: Bench) -> tuple[Path, list[Size]]:
    rng = np.random.default_rng(bench.seed)

    def poster(kind: str) -> bytes:
        return synthetic_posters.make_poster(kind, rng).file

    return bench.file(poster("label")), [
        Size("1 flyer", [bench.file(poster("flyer")) for _ in range(3)]),
        Size("10 posters", [bench.files(map(poster, [*synthetic_posters.KINDS] * 2))]),
    ]


def _mail(bench: Bench) -> tuple[Path, list[Size]]:
    kinds = gateway_files.KINDS

    def mixed(size: int) -> Path:
        shares = (make for share, make in kinds.values() for _ in range(share * size // 100))
        return bench.files(make(bench.random) for make in shares)

    invoice = kinds["mail, invoice attached"][1]
    return bench.files(make(bench.random) for _, make in kinds.values()), [
        Size("1 mail with a PDF", [bench.file(invoice(bench.random)) for _ in range(15)]),
        Size("100 files", [mixed(100), mixed(100)]),
    ]


def _captures(bench: Bench) -> tuple[Path, list[Size]]:
    small, large = bench.folder / "small.pcap", bench.folder / "large.pcap"
    mixture = read_mixture(bench.data / "flows")
    tenth = mixture[np.arange(len(mixture) // 10)]
    return small, [
        Size(f"{write_mixture(tenth, 1, small):,} packets", [small] * 2),
        Size(f"{write_mixture(mixture, 1, large):,} packets", [large]),
    ]


def _programs(bench: Bench) -> tuple[Path, list[Size]]:
    families = [f"family {number}" for number in range(10)]
    seeds = count(bench.seed * 10_000)

    def programs(number: int) -> Iterable[bytes]:
        sizes = (round(bench.random.lognormvariate(11.3, 1)) + 4000 for _ in range(number))
        return (program(families[n % 10], next(seeds), size=size) for n, size in enumerate(sizes))

    known = [tree_inputs(program(family, n, size=8000)) for n in range(28) for family in families]
    bench.keep("trees", ExtraTreesClassifier(300, random_state=0).fit(known, families * 28))
    return bench.files(programs(3), ".exe"), [
        Size("1 program", [bench.file(content, ".exe") for content in programs(30)]),
        Size("500 programs", [bench.files(programs(500), ".exe")] * 3),
    ]


def _clips(bench: Bench) -> tuple[Path, list[Size]]:
    scene = bench.data / "video" / "ped2"
    normal, tests = (sorted((scene / role).iterdir()) for role in ("normal", "test"))
    video.learn(normal, bench.folder / "camera")
    usual = baseline.usual_speeds([baseline.cell_speeds(normal[0], "medium")])
    np.save(bench.folder / "flow.npy", usual)
    one, *ten = bench.sample(tests, 11)
    return normal[0], [
        Size("1 clip", [one] * 2),
        Size("10 clips", [bench.files((clip.read_bytes() for clip in ten), ".mp4")]),
    ]


def _essays(bench: Bench) -> tuple[Path, list[Size]]:
    train, test = (pq.read_table(bench.data / "essays" / f"{s}.parquet") for s in ("train", "test"))
    train = train.take(bench.sample(range(len(train)), 300)).to_pydict()
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2),
    )
    model = make_pipeline(terms, LogisticRegression())
    bench.keep("tfidf", model.fit(train["text"], train["label"]))
    texts = iter(bench.sample(test["text"].to_pylist(), len(test)))
    return bench.file(next(texts), ".txt"), [
        Size("1 essay", [bench.file(text, ".txt") for text in islice(texts, 15)]),
        Size("100 essays", [bench.files(islice(texts, 100), ".txt")]),
    ]


FEATURES = {
    feature.name: feature
    for feature in (
        Feature("links", "qr", "Links", _links, {"fraudurl": "fraudurl", "grams": "n-grams"}),
        Feature("posters", "qr", "Posters", _posters, {"rapidocr": "zxing-cpp and rapidocr"}),
        Feature("mail", "qr", "Mail and PDFs", _mail, {"script": "plain script"}),
        Feature("ddos", "ddos", "Captures", _captures, {"nfstream": "nfstream"}),
        Feature("malware", "malware", "Programs", _programs, {"trees": "extra trees"}),
        Feature("video", "video", "Video", _clips, {"flow": "DIS flow"}),
        Feature("essay", "essay", "Essays", _essays, {"tfidf": "TF-IDF"}),
    )
}
