"""All that a job's reports depend on, in words that can be stored, compared and shown."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from vedette.bulk.job import Job
from vedette.core.bundle import MANIFEST, open_bundle, shipped_folder

_TIME_LIMIT = "max_seconds"
"""It shapes only the reports of inputs that met it, and a resumed run tries those again."""


def settings_of(job: Job[Any]) -> dict[str, str]:
    """The detector, the model by its content, and each option."""
    model = "none"
    if job.model or (shipped_folder(job.detector) / MANIFEST).exists():
        manifest = json.dumps(open_bundle(job.detector, job.model).manifest, sort_keys=True)
        model = hashlib.sha256(manifest.encode()).hexdigest()[:12]
    return {"detector": job.detector, **dict(_options(job)), "model": model}


def _options(options: Any) -> Iterator[tuple[str, str]]:
    for field in (f for f in fields(options) if f.compare and f.name != _TIME_LIMIT):
        name, value = field.name.replace("_", "-"), getattr(options, field.name)
        if is_dataclass(value):
            yield from _options(value)
        elif "password" in name and value:
            # Enough to notice a change, and too little to confirm a guess among many.
            digest = hashlib.scrypt(ascii(value).encode(), salt=b"vedette", n=1 << 14, r=8, p=1)
            yield name, f"(secret {digest[:2].hex()})"
        else:
            yield name, ascii(str(value.absolute()) if isinstance(value, Path) else value)
