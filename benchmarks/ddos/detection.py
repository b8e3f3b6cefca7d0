"""Incidents on real captures, alone and mixed into each benign one, and on synthetic captures.

python -m benchmarks.ddos.detection DATA [--split test] [--synthetic N] [--model DIR]
"""

import argparse
from collections import Counter
from pathlib import Path

from vedette.ddos import Incident, Scanner
from vedette.ddos.addresses import parse
from vedette.ddos.traffic import SECOND, Traffic
from vedette.training.recipes.ddos.evaluation import names_victim
from vedette.training.recipes.ddos.material import Capture, read_material
from vedette.training.recipes.ddos.scenes import busiest, moved, retimed
from vedette.training.recipes.ddos.synthetic.pcap import pcap_bytes
from vedette.training.recipes.ddos.synthetic.samples import samples
from vedette.training.recipes.ddos.synthetic.stage import EPOCH, in_order


def delay(found: tuple[Incident, ...], victim: str, vector: str, start: float) -> float | None:
    """Capture seconds until the alarm, if every incident has the right victim and vector."""
    if not found or not all(names_victim(i, victim) and i.vector == vector for i in found):
        return None
    return min(incident.detected_at for incident in found) - start


def first_hit(traffic: Traffic, victim: str) -> float:
    return traffic.time[traffic.target.keys() == parse([victim]).keys()[0]].min() / SECOND


def mixed(scanner: Scanner, attack: Capture, honest: Traffic, offset: float) -> float | None:
    """The victim takes the place of the benign capture's busiest IPv4 host."""
    victim, four = parse([attack.victim]), honest[honest.target.are_ipv4()]
    honest = retimed(moved(honest, busiest(four), victim) if four else honest, EPOCH)
    start = EPOCH + round(offset * SECOND)
    flood = retimed(attack.traffic(), start)
    content, start = pcap_bytes(in_order([honest, flood])), first_hit(flood, attack.victim)
    return delay(scanner.scan(content).details.incidents, attack.victim, attack.vector, start)


def real(scanner: Scanner, captures: list[Capture]) -> None:
    benign = [capture for capture in captures if not capture.attack]
    reports = {capture.name: scanner.scan(capture.content) for capture in benign}
    print(f"Benign: {Counter(report.level.value for report in reports.values())}")
    for name, report in reports.items():
        if report.level != "clear":
            print(f"  {name}: {[reason.message for reason in report.reasons]}")
    honest = [capture.traffic() for capture in benign]
    for attack in (capture for capture in captures if capture.attack):
        found = scanner.scan(attack.content).details.incidents
        alone = delay(
            found, attack.victim, attack.vector, first_hit(attack.traffic(), attack.victim)
        )
        delays = [mixed(scanner, attack, t, 1 + n / len(honest)) for n, t in enumerate(honest)]
        right = [seconds for seconds in delays if seconds is not None]
        print(
            f"{attack.name}{' (low rate)' * attack.low_rate}: "
            f"{'missed' if alone is None else f'{alone:.2f} s'} alone; mixed, {len(right)} of "
            f"{len(delays)} right, at most {max(right, default=0):.2f} s"
        )


def synthetic(scanner: Scanner, count: int, seed: int) -> None:
    tally = Counter()
    for made in samples(count, seed):
        found = scanner.scan(pcap_bytes(made.traffic)).details.incidents
        right = delay(found, made.victim, made.vector, 0) is not None if made.vector else not found
        tally["floods" if made.vector else "honest", right] += 1
        if not right:
            print(f"  {made.name}: {[(i.victim, i.vector) for i in found]}")
    for kind in ("floods", "honest"):
        print(f"Synthetic {kind}: {tally[kind, True]} right, {tally[kind, False]} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--synthetic", type=int, default=10, help="captures of each kind")
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    scanner = Scanner(given.model)
    captures = read_material([given.data / "captures.csv"], len).captures
    real(scanner, [capture for capture in captures if capture.split == given.split])
    synthetic(scanner, given.synthetic, seed=1 + (given.split == "test"))


if __name__ == "__main__":
    main()
