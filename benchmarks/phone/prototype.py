"""A page that starts as the first prototype did, with numpy and without a snapshot."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import publicsuffixlist

from tests.web.hosting import ROOT
from vedette.core.bundle import open_bundle

_NUMPY = ("numpy==2.6.0", "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")
_FROM_THE_APP = ("link.onnx", "onnxruntime.wasm", "pyodide.asm.wasm", "python_stdlib.zip")


def build_prototype(app: Path, out: Path) -> Path:
    """Writes it to `out`, with the runtimes of the built `app`."""
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, "--disable-pip-version-check", "--dest", out, *_NUMPY], check=True)
    (out / "sources.zip").write_bytes(_with_judgement(next(out.glob("numpy-*.whl"))))
    for name in _FROM_THE_APP:
        (out / name).write_bytes(gzip.decompress(next(app.glob(f"files/{name}-*")).read_bytes()))
    lock = json.loads((ROOT / "web/node_modules/pyodide/pyodide-lock.json").read_bytes())
    options = {
        "entryPoints": [str(Path(__file__).with_suffix(".js"))],
        "outdir": str(out),
        "format": "esm",
        "nodePaths": ["node_modules"],
        "define": {"PYODIDE_LOCK": json.dumps({"info": lock["info"], "packages": {}})},
    }
    bundler = ["node", "tools/bundle.js"]
    subprocess.run(bundler, input=json.dumps(options), text=True, cwd=ROOT / "web", check=True)
    (out / "index.html").write_text("<!doctype html><title>Prototype</title>")
    return out


def _with_judgement(wheel: Path) -> bytes:
    package = ROOT / "src" / "vedette"
    folders = {
        "": (ROOT / "web" / "python", "*.py"),
        "vedette": (package, "__init__.py"),
        **{f"vedette/{name}": (package / name, "**/*.py") for name in ("cli", "core", "qr")},
        "publicsuffixlist": (Path(publicsuffixlist.__file__).parent, "*.*"),
        "bundle": (open_bundle("qr", None).folder, "*.*"),
    }
    content = io.BytesIO(wheel.read_bytes())
    with zipfile.ZipFile(content, "a") as archive:
        for place, (folder, pattern) in folders.items():
            for path in folder.glob(pattern):
                if path.suffix != ".onnx":
                    archive.write(path, Path(place, path.relative_to(folder)))
    return content.getvalue()
