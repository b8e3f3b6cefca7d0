"""Builds the phone app as static files. `scripts/build-phone` installs what this needs."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import publicsuffixlist
import resvg_py
from ocr_models import ocr_files
from packing import POLICY, WEB, bundled, packed

from vedette.core.bundle import Bundle, open_bundle
from vedette.core.errors import VedetteError
from vedette.qr.judging.sighting import SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN

_SOURCE = WEB.parent / "src"
_PACKAGES = WEB / "node_modules"
_RUNTIMES = {
    "onnxruntime.wasm": "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
    "pyodide.asm.wasm": "pyodide/pyodide.asm.wasm",
    "python_stdlib.zip": "pyodide/python_stdlib.zip",
    "zxing.wasm": "zxing-wasm/dist/reader/zxing_reader.wasm",
}
_ACCENT = "#1f4fd1"


def _shell() -> dict[str, bytes]:
    """What the first visit loads before there is a service worker."""
    files = {path.name: path.read_bytes() for path in (WEB / "static").iterdir()}
    files["index.html"] = Template(files["index.html"].decode()).substitute(policy=POLICY).encode()
    terms = (WEB.parent / "NOTICE", WEB.parent / "LICENSE", _PACKAGES / "zxing-wasm/LICENSE")
    files["licences.txt"] = b"\n\n".join([files["licences.txt"], *map(Path.read_bytes, terms)])
    icon = (_SOURCE / "vedette/server/static/icon.svg").read_text(encoding="utf-8")
    # Phones cut their own shape out of this one, so it has a margin and no corners.
    full = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40">'
        f'<path fill="{_ACCENT}" d="M0 0h40v40H0z"/>'
        f'<svg x="4" y="4" width="32" height="32">{icon}</svg></svg>'
    )
    for name, drawing, side in (("192", icon, 192), ("512", icon, 512), ("full", full, 512)):
        picture = resvg_py.svg_to_bytes(svg_string=drawing, width=side, height=side)
        files[f"icon-{name}.png"] = bytes(picture)
    page = bundled({"src/page/app.js": "app", "src/page/app.css": "app"}, {}, "esm")
    return files | page | {"icon.svg": icon.encode()}


def _workers() -> dict[str, bytes]:
    lock = json.loads((_PACKAGES / "pyodide/pyodide-lock.json").read_bytes())
    constants = {
        # Pyodide insists on a list of the packages that it may fetch. It gets an empty one.
        "PYODIDE_LOCK": {"info": lock["info"], "packages": {}},
        "SURROUNDINGS": [SURROUNDINGS_PIXELS, SURROUNDINGS_SPAN],
    }
    entries = {f"src/workers/{name}.js": name for name in ("codes", "judge", "words")}
    runtimes = {name: (_PACKAGES / path).read_bytes() for name, path in _RUNTIMES.items()}
    return bundled(entries, constants, "esm") | runtimes


def _judgement(bundle: Bundle) -> dict[str, bytes]:
    """The bundle's networks and card, and Python's memory with the judgement and lists loaded."""
    kept = (name for name in bundle.manifest["files"] if name.endswith((".onnx", ".md")))
    files = {name: bundle.read(name) for name in kept}
    with TemporaryDirectory() as folder:
        # A copy, so that the judgement can import no other installed package by accident.
        shutil.copytree(Path(publicsuffixlist.__file__).parent, Path(folder, "publicsuffixlist"))
        out = Path(folder, "python.snapshot")
        paths = [out, bundle.folder.resolve(), WEB / "python", _SOURCE, Path(folder)]
        subprocess.run(["node", WEB / "tools/snapshot.js", *paths], check=True)
        return files | {out.name: out.read_bytes()}


def build(out: Path, model: Path | None) -> int:
    """Write the app to `out`, in place of an earlier build there. Returns its size in bytes."""
    if any(out.glob("*")) and not any(out.glob("files/python.snapshot-*.pack")):
        raise VedetteError(f"{out} holds other things; choose a new or empty folder.")
    served = packed(_shell(), _judgement(open_bundle("qr", model)) | _workers() | ocr_files())
    (out / "files").mkdir(parents=True, exist_ok=True)
    for stale in out.glob("files/*.pack"):
        stale.unlink()
    for name, content in served.items():
        (out / name).write_bytes(content)
    return sum(map(len, served.values()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="build-phone", description="Build the phone app.")
    parser.add_argument("out", nargs="?", type=Path, default=WEB / "dist", help="default: web/dist")
    parser.add_argument("--model", type=Path, help="a bundle in place of the shipped one")
    options = parser.parse_args()
    try:
        size = build(options.out, options.model)
    except (VedetteError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The build failed: {error}")
    sys.stdout.write(f"Built {options.out}: {size / 1e6:.1f} MB, for any HTTPS host.\n")


if __name__ == "__main__":
    main()
