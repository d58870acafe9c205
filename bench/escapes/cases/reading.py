"""Case files, as people write them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from escapes.errors import InputError
from escapes.records.base import Settings
from escapes.records.cases import Bump, Case, Label, NearMiss, Unit
from escapes.records.names import plain_name
from escapes.workspace.files import read_user_text
from escapes.workspace.settings_file import read_settings

CASE_FILE = "case.toml"
S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class WrittenCase:
    """A case file, with the files that it points to."""

    path: Path
    case: Case
    bump: Bump
    notes: str
    notes_path: Path

    @property
    def name(self) -> str:
        return self.path.parent.name

    @property
    def folder(self) -> Path | None:
        return (self.path.parent / self.case.folder).resolve() if self.case.folder else None

    @property
    def labels(self) -> list[Label]:
        return [*self.case.breaks, *self.case.near_misses]

    @property
    def units(self) -> list[Unit]:
        return [
            Unit(
                file=file,
                symbol=label.symbol,
                breaks=not isinstance(label, NearMiss),
                trap=label.trap if isinstance(label, NearMiss) else None,
                confirmed=label.confirmed,
                why=label.why,
            )
            for label in self.labels
            for file in label.file
        ]


def read_cases(folder: Path) -> list[WrittenCase]:
    """Every case in `folder` or below it."""
    cases: dict[str, WrittenCase] = {}
    for written in map(_read_case, _case_files(folder.resolve())):
        if (other := cases.setdefault(written.name.lower(), written)) is not written:
            raise InputError(f"{other.path} and {written.path} give two cases one name: rename a folder")
    if not cases:
        raise InputError(f"No {CASE_FILE} in {folder} or below it: each case is a folder that holds one")
    for written in cases.values():
        _check_folder(written, [each.path for each in cases.values()])
    return list(cases.values())


def _case_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        found = [Path(parent, name) for name in files if name.lower() == CASE_FILE]
        # What lies below a case is its tree, which may hold anything.
        folders[:] = [] if found else sorted(name for name in folders if name[0] != ".")
        yield from found


def _read_case(path: Path) -> WrittenCase:
    try:
        plain_name(path.parent.name)
    except ValueError as error:
        raise InputError(f"{path}: a case is named after its folder, and {error}") from None
    case = _read_table(path, Case)
    bump_path = (path.parent / case.bump).resolve() if isinstance(case.bump, str) else path
    bump = _read_table(bump_path, Bump) if isinstance(case.bump, str) else case.bump
    notes_path = (bump_path.parent / bump.notes).resolve()
    if not (notes := read_user_text(notes_path).strip()):
        raise InputError(f"{notes_path} is empty: write the release notes there")
    return WrittenCase(path, case, bump, notes, notes_path)


def _read_table(path: Path, kind: type[S]) -> S:
    try:
        return read_settings(path, kind)
    except InputError as error:
        raise InputError(str(error).replace("bump.table.", "bump.")) from None


def _check_folder(written: WrittenCase, case_files: list[Path]) -> None:
    if not (folder := written.folder):
        return
    if not folder.is_dir():
        raise InputError(f"{written.path}: its `folder`, {folder}, does not exist")
    if labels := next((path for path in case_files if path.is_relative_to(folder)), None):
        raise InputError(
            f"{written.path}: its `folder` holds {labels}, so an arm could read the labels. "
            "Keep the fixture's files in a folder of their own."
        )
