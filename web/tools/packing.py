"""Lays the app's files out for a static host, with the service worker that fetches them."""

import gzip
import hashlib
import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

WEB = Path(__file__).resolve().parents[1]

POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; worker-src 'self'; manifest-src 'self'; "
    "base-uri 'none'; form-action 'none'"
)
# A worker takes its policy from its own headers, never from the page.
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".json": "application/json",
    ".md": "text/plain; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}


def bundled(
    entries: Mapping[str, str], constants: Mapping[str, Any], form: str
) -> dict[str, bytes]:
    """Each source file of `entries` with all that it imports, under its new name."""
    with TemporaryDirectory() as folder:
        options = {
            "entryPoints": [{"in": source, "out": name} for source, name in entries.items()],
            "outdir": folder,
            "format": form,
            "define": {name: json.dumps(value) for name, value in constants.items()},
        }
        command = ["node", "tools/bundle.js"]
        subprocess.run(command, input=json.dumps(options), text=True, cwd=WEB, check=True)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def packed(shell: Mapping[str, bytes], rest: Mapping[str, bytes]) -> dict[str, bytes]:
    """What a host serves: the `shell` as it is, for the first visit, and every file gzipped."""
    served, listing = dict(shell), {}
    for name, content in sorted({**shell, **rest}.items()):
        digest = hashlib.sha256(content).hexdigest()
        # Not ".gz", which some hosts would have the browser unpack first.
        source = f"files/{name}-{digest[:16]}.pack"
        served[source] = gzip.compress(content, compresslevel=6, mtime=0)
        listing[name] = {
            "source": source,
            "bytes": len(served[source]),
            "sha256": digest,
            "type": _TYPES.get(Path(name).suffix, "application/octet-stream"),
        }
    version = hashlib.sha256(json.dumps([listing, _HEADERS]).encode()).hexdigest()[:16]
    constants = {"FILES": listing, "HEADERS": _HEADERS, "VERSION": version}
    return served | bundled({"src/service-worker.js": "service-worker"}, constants, "iife")
