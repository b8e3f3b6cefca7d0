"""The flow model's examples: labelled tables, and the flows of real and synthetic captures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vedette.core.errors import DataError
from vedette.ddos.arrays import Array, Columns
from vedette.ddos.flows.columns import MEASURES
from vedette.ddos.flows.features import feature_matrix
from vedette.ddos.flows.meter import Meter
from vedette.ddos.traffic import TCP, UDP, Traffic
from vedette.training.recipes.ddos.material import FlowTable
from vedette.training.recipes.ddos.scenes import Recordings
from vedette.training.recipes.ddos.synthetic.floods import FLOODS
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, Stage, in_order, random_hosts

_HELD_SHARE = 0.2
_SYNTHETIC_FLOODS, _FLOWS_OF_ONE = 300, 25
_TELLING = [name for name in FLOODS if name.endswith("amplification")] + [
    "syn_flood",
    "udp_flood",
] * 4
_TELLING_BYTES = 200
_SYNTHETIC = "synthetic"


@dataclass(frozen=True)
class FlowExamples(Columns):
    """`features` is [rows, FEATURES]. A stratum is one label of one source."""

    features: Array
    attack: Array
    source: Array
    stratum: Array


def split_examples(
    tables: Sequence[FlowTable], recordings: Recordings, *, synthetic: bool, seed: int
) -> tuple[FlowExamples, FlowExamples]:
    """Training and validation rows.

    A table without validation rows gives up a fifth of its honest ones. Attacks are often few, so
    it gives up those only if no table has any for validation.
    """
    random, training, validation = np.random.default_rng(seed), [], []
    tables = [table[table.splits != "test"] for table in tables]
    spare_attacks = any((table.attack & (table.splits == "val")).any() for table in tables)
    for table in filter(len, tables):
        held = table.splits == "val"
        if not held.any():
            held = (random.random(len(table)) < _HELD_SHARE) & ~(table.attack & spare_attacks)
        training.append(_examples(table[~held]))
        validation.append(_examples(table[held]))
    for part in (training, validation):
        if len({bool(a) for examples in part for a in np.unique(examples.attack)}) < 2:
            raise DataError(
                "The tables need more rows, both BENIGN and attacks, outside the test split."
            )
    training += map(_examples, _of_captures(recordings))
    if synthetic:
        training += map(_examples, _of_floods(random))
    return FlowExamples.join(training), FlowExamples.join(validation)


def _examples(table: FlowTable) -> FlowExamples:
    source = np.full(len(table), table.name)
    return FlowExamples(
        feature_matrix(table.columns), table.attack, source, source + " " + table.labels
    )


def flow_table(name: str, traffic: Traffic, label: str) -> FlowTable:
    """The flows of some packets, all with one label."""
    parts = list(Meter().measure([traffic]))
    columns = {
        n: np.concatenate([part.columns[n] for part in parts]).astype(float) for n in MEASURES
    }
    columns["Protocol"] = np.concatenate([part.first.protocol for part in parts]).astype(float)
    count = len(columns["Protocol"])
    return FlowTable(name, columns, np.full(count, label), np.full(count, ""))


def _of_captures(recordings: Recordings) -> Iterator[FlowTable]:
    for traffic in recordings.honest:
        yield flow_table("captures", traffic, "benign")
    for number, (traffic, victim) in enumerate(recordings.attacks):
        own = (traffic.target.keys() == victim.keys()[0]) | (
            traffic.source.keys() == victim.keys()[0]
        )
        if own.any():
            yield _telling(flow_table("captures", traffic[own], f"attack {number}"))


def _of_floods(random: np.random.Generator) -> Iterator[FlowTable]:
    for _ in range(_SYNTHETIC_FLOODS):
        stage = Stage(random, random_hosts(random, 1, ipv4=True), EPOCH, 1, most=600)
        stage = replace(stage, seconds=stage.between(1, 100))
        flood = FLOODS[stage.one_of(*_TELLING)](stage)
        table = _telling(flow_table(_SYNTHETIC, in_order([flood.attack, flood.replies]), "attack"))
        yield table[np.arange(len(table))[:_FLOWS_OF_ONE]]


def _telling(table: FlowTable) -> FlowTable:
    """The flows that show an attack by themselves. A small datagram or an ordinary SYN does not."""
    column = table.columns
    large = (column["Protocol"] == UDP) & (column["Fwd Packet Length Max"] >= _TELLING_BYTES)
    large &= column["Total Backward Packets"] == 0
    bare = (column["Protocol"] == TCP) & (column["min_seg_size_forward"] == 20)
    bare &= column["SYN Flag Count"] > 0
    if table.name == _SYNTHETIC:
        # With made-up windows, a few empty segments are like the end of any honest connection.
        bare &= column["Total Fwd Packets"] == 1
    return table[large | bare]
