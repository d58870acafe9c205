"""Knowing that a stored file is still what its inputs would give, without making it again."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import JsonValue

from escapes.records.base import digest
from escapes.workspace.files import write_bytes

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Stamp:
    path: Path
    stored: Path
    inputs: JsonValue

    def holds(self) -> bool:
        return self.path.exists() and self.stored.exists() and self.path.read_bytes() == self._mark()

    def renew(self) -> None:
        write_bytes(self.path, self._mark())

    def _mark(self) -> bytes:
        return digest([self.inputs, digest(self.stored.read_bytes())]).encode()


def file_states(files: Iterable[Path]) -> str:
    states = ((file, file.stat()) for file in files)
    return digest([f"{file} {it.st_size} {it.st_mtime_ns} {it.st_ctime_ns}" for file, it in states])


@cache
def code_version(*folders: str) -> str:
    """Of these parts of Escapes, so that an upgrade asks again."""
    sources = sorted(path for folder in folders for path in (_PACKAGE / folder).rglob("*.py"))
    return digest(b"".join(path.read_bytes() for path in sources))
