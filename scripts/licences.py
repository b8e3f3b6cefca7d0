"""Fails unless every locked package that is installed has a licence that Vedette accepts.

scripts/install bench,lists && .venv/bin/python scripts/licences.py
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from packaging.utils import canonicalize_name

LOCK = Path(__file__).parents[1] / "constraints.txt"

# SPDX names, and the older spellings of the same licences.
ACCEPTED = re.compile(
    r"MIT(-0|-CMU| License)?|0BSD|BSD(-[23]-Clause| License)?|ISC( License \(ISCL\))?"
    r"|Apache([- ]2\.0( License| WITH LLVM-exception)?| Software License)"
    r"|PSF-2\.0|CNRI-Python|Python Software Foundation License"
    r"|Zlib|BSL-1\.0|CC0-1\.0|Public Domain|AFL-2\.1|EPL-2\.0"
    r"|MPL-2\.0|Mozilla Public License 2\.0 \(MPL 2\.0\)"
    r"|LGPL-(2\.1|3\.0)-(only|or-later)|GNU Lesser General Public License v3 \(LGPLv3\)"
)
# What the licence files say, where a package's metadata does not.
READ_FROM_FILES = {
    ("axe-playwright-python", "UNKNOWN"): "MIT",
    ("resvg-py", "UNKNOWN"): "MIT",
    ("pypdfium2", "BSD-3-Clause, Apache-2.0, dependency licenses"): "BSD-3-Clause AND Apache-2.0",
}
# The CUDA libraries that torch brings on Linux are under NVIDIA's terms. Only training loads them.
CUDA = ("nvidia-", "cuda-")


def refused(packages: list[dict[str, str]], locked: set[str]) -> list[str]:
    """The locked packages that name any other licence, even as a choice, or name none."""
    found = []
    for package in packages:
        name, declared = canonicalize_name(package["Name"]), package["License"]
        parts = re.split(r" AND | OR |; ", READ_FROM_FILES.get((name, declared), declared))
        accepted = all(ACCEPTED.fullmatch(p) or ACCEPTED.fullmatch(p.strip("()")) for p in parts)
        if name in locked and not accepted and not name.startswith(CUDA):
            found.append(f"{name} {package['Version']}: {declared[:100]}")
    return found


def main() -> None:
    locked = set(re.findall(r"^([\w.-]+)==", LOCK.read_text(), re.MULTILINE))
    command = [sys.executable, "-m", "piplicenses", "--format=json", "--with-system"]
    packages = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    if found := refused(packages, locked):
        sys.exit("\n".join(["These licences are not accepted:", *found]))
    seen = locked & {canonicalize_name(package["Name"]) for package in packages}
    print(f"The licences of {len(seen)} packages are accepted.")


if __name__ == "__main__":
    main()
