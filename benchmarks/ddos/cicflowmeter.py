"""How often each column of `ddos flows` equals the Java tool's, on the same captures.

python -m benchmarks.ddos.cicflowmeter DATA
"""

import csv
import io
import math
import sys
import tarfile
from collections import Counter, defaultdict
from pathlib import Path

from vedette.ddos.flows.columns import IDENTITY, MEASURES, spelling_key
from vedette.ddos.flows.export import FlowExport
from vedette.training.recipes.ddos.material import read_material

VERSION = "98a5eba"
ENDS, COUNTS = IDENTITY[1:6], MEASURES[1:3]


def by_flow(rows: list[dict]) -> dict[tuple, list[dict]]:
    flows = defaultdict(list)
    for row in rows:
        flows[tuple(str(row[name]) for name in ENDS)].append(row)
    return flows


def main() -> None:
    data = Path(sys.argv[1])
    captures = {Path(c.name).stem: c for c in read_material([data / "captures.csv"], len).captures}
    names = {spelling_key(name): name for name in (*IDENTITY, *MEASURES)}
    tally, differing, examples = Counter(), Counter(), {}
    with tarfile.open(data / "cicflowmeter" / "java_cicflowmeter.tar.xz") as archive:
        for member in (m for m in archive if m.isfile() and VERSION in m.name):
            lines = csv.DictReader(io.TextIOWrapper(archive.extractfile(member)))
            theirs = [{names.get(spelling_key(k)): v for k, v in row.items()} for row in lines]
            content = captures[Path(Path(member.name).stem).stem].content
            ours = [row for table in FlowExport(io.BytesIO(content)) for row in table.to_pylist()]
            tally.update({"their flows": len(theirs), "our flows": len(ours)})
            tally["ours of one packet"] += sum(sum(row[n] for n in COUNTS) == 1 for row in ours)
            ours = by_flow(ours)
            for ends, (other, *more) in by_flow(theirs).items():
                same = [r for r in ours[ends] if all(r[n] == int(other[n]) for n in COUNTS)]
                if more or len(same) != 1:
                    continue
                tally["with the same packets"] += 1
                for name in MEASURES:
                    value = float(other[name])
                    if not math.isclose(same[0][name], value, rel_tol=1e-6, abs_tol=1e-6):
                        differing[name] += 1
                        examples[name] = (
                            f"{same[0][name]:g} against {value:g}, {member.name} {ends}"
                        )
    print(
        dict(tally), f"\n{len(MEASURES) - len(differing)} of {len(MEASURES)} columns always agree."
    )
    for name, count in differing.items():
        print(f"{name}: {count} differ, such as {examples[name]}")


if __name__ == "__main__":
    main()
