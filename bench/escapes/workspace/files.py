"""Reading and writing records. A reader sees a whole file or the one before it, never a part."""

import fcntl
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from escapes.errors import InputError
from escapes.records.base import Record

R = TypeVar("R", bound=Record)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _emptied_and_held(path.with_name(f".{path.name}.draft")) as draft:
        try:
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        draft.replace(path)


@contextmanager
def _emptied_and_held(draft: Path) -> Iterator[Path]:
    """Writers of one file take turns at one draft, so the next uses up whatever a killed one left."""
    while True:
        with draft.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if _is_at(draft, file.fileno()):  # or else the writer before us has moved it into place
                file.truncate(0)
                yield draft
                return


def _is_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def json_lines(records: Iterable[Record]) -> bytes:
    return b"".join(record.canonical() + b"\n" for record in records)


def write_record(path: Path, record: Record) -> None:
    write_bytes(path, json_lines([record]))


def read_record(path: Path, kind: type[R]) -> R:
    return parse_record(path.read_bytes(), kind, str(path))


def read_records(path: Path, kind: type[R]) -> list[R]:
    lines = enumerate(path.read_bytes().splitlines(), start=1)
    return [parse_record(line, kind, f"{path}, line {number}") for number, line in lines if line.strip()]


def read_user_text(path: Path) -> str:
    """A file that a person saved, with or without a byte-order mark and CRLF."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}): save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}") from None


def describe(error: ValidationError, reword: Callable[[ErrorDetails], str | None] = lambda _: None) -> str:
    """Each fault with its place, counting the items of a list from 1 as people do."""
    faults = []
    for fault in error.errors(include_url=False)[:5]:
        place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
        cause = reword(fault) or fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place.lstrip('.')}: {cause}" if place else cause)
    return "; ".join(faults)


def parse_record(content: bytes, kind: type[R], where: str) -> R:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{where} is damaged, or from a newer release: {describe(error)}") from None
