"""Labelled synthetic captures: a flood of each vector amid honest traffic, and honest ones."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from vedette.ddos.addresses import parse
from vedette.ddos.traffic import SECOND, Traffic
from vedette.training.recipes.ddos.synthetic.floods import FLOODS
from vedette.training.recipes.ddos.synthetic.honest import HONEST
from vedette.training.recipes.ddos.synthetic.pcap import pcap_bytes
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, Stage, in_order
from vedette.training.recipes.ddos.synthetic.web import Visits, connections

VICTIMS = {4: "192.0.2.10", 6: "2001:db8::10"}
LABELS_FILE = "captures.csv"
_SECONDS, _QUIET_SECONDS = 12, 3


@dataclass(frozen=True)
class Sample:
    """`vector` and `victim` are empty for honest traffic."""

    name: str
    traffic: Traffic
    vector: str = ""
    victim: str = ""


def sample(kind: str, seed: int = 0, version: int = 4) -> Sample:
    """One of `FLOODS` or of `HONEST`."""
    random = np.random.default_rng([crc32(kind.encode()), seed, version])
    stage = Stage(random, parse([VICTIMS[version]]), EPOCH, _SECONDS)
    name = f"{kind}-ipv{version}-{seed}.pcap"
    if kind in HONEST:
        return Sample(name, in_order(HONEST[kind](stage)))
    visits = stage.times(5)
    honest = connections(stage, Visits(visits, stage.strangers(len(visits)), stage.victim, 2))
    attack = replace(stage, start=EPOCH + _QUIET_SECONDS * SECOND, seconds=_SECONDS / 2)
    flood = FLOODS[kind](attack)
    return Sample(name, in_order([*honest, flood.attack, flood.replies]), kind, VICTIMS[version])


def samples(count: int, seed: int) -> Iterator[Sample]:
    """So many of each kind; every third is IPv6."""
    for kind in (*FLOODS, *HONEST):
        for number in range(count):
            yield sample(kind, seed * count + number, 6 if number % 3 == 2 else 4)


def write_samples(out: Path, count: int, seed: int) -> None:
    """Write the captures, and the labels that `train` and `evaluate` read."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / LABELS_FILE).open("x", encoding="utf-8", newline="") as file:
        labels = csv.writer(file)
        labels.writerow(["file", "label", "vector", "victim", "note"])
        for made in samples(count, seed):
            (out / made.name).write_bytes(pcap_bytes(made.traffic))
            label = "attack" if made.vector else "benign"
            labels.writerow([made.name, label, made.vector, made.victim, "synthetic"])
