"""Answers from git, kept by what was asked and by the code that answered."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue

from escapes.errors import InputError
from escapes.records.base import Record, digest
from escapes.workspace.files import read_record, write_record

R = TypeVar("R", bound=Record)


def place(folder: Path, question: JsonValue) -> Path:
    return folder / f"{digest([_code_version(), question])}.json"


def remembered(path: Path, kind: type[R], answer: Callable[[], R]) -> R:
    try:
        return read_record(path, kind)
    except (FileNotFoundError, InputError):
        record = answer()
        write_record(path, record)
        return record


@cache
def _code_version() -> str:
    package = Path(__file__).parent.parent
    sources = sorted(path for part in ("verify", "code", "git") for path in (package / part).rglob("*.py"))
    return digest(b"".join(path.read_bytes() for path in sources))
