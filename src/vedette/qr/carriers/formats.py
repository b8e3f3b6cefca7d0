"""Recognises a file by its content, and loads its reader only then."""

from dataclasses import dataclass
from importlib import import_module

from vedette.core.errors import InputError
from vedette.qr.carriers.images import is_picture
from vedette.qr.carriers.scope import Findings, Scope


@dataclass(frozen=True)
class Format:
    """A kind of file, and the module of this package whose `read` opens it."""

    name: str
    module: str

    def read(self, content: bytes, scope: Scope) -> Findings:
        findings: Findings = import_module(f"{__package__}.{self.module}").read(content, scope)
        return findings


def identify(content: bytes) -> Format:
    if is_picture(content):
        return Format("picture", "images")
    raise InputError("input.unknown_format", "The file is not of a kind that Vedette reads.")
