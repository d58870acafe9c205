"""Answers from git, kept by what was asked and by the code that answered."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import JsonValue

from escapes.errors import InputError
from escapes.records.base import Record, digest
from escapes.workspace.files import read_record, write_record
from escapes.workspace.stamps import code_version

R = TypeVar("R", bound=Record)
CODE = ("verify", "code", "git", "records")


def place(folder: Path, question: JsonValue) -> Path:
    return folder / f"{digest([code_version(*CODE), question])}.json"


def remembered(path: Path, kind: type[R], answer: Callable[[], R]) -> R:
    try:
        return read_record(path, kind)
    except (FileNotFoundError, InputError):
        record = answer()
        write_record(path, record)
        return record
