"""`sealed/escapes.duckdb`, and each frozen set's own database."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb

from escapes.database.drafting import SQL_FOLDER, drafting, write_ahead_log
from escapes.database.stored_cases import offer_cases
from escapes.database.stored_runs import offer_runs
from escapes.database.stored_sets import SetSource, find_sets, offer_sets
from escapes.errors import EscapesError
from escapes.records.base import digest
from escapes.records.sealed_set import SetSummary
from escapes.workspace.cases import suite_files
from escapes.workspace.files import read_record, write_bytes
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import RUN_FILE
from escapes.workspace.seal import SUMMARY

_SCRIPTS = (
    "outcomes",
    "cases",
    "intervals",
    "differences",
    "scores",
    "views",
    "forward",
    "samples",
    "case_scores",
    "metrics",
    "sides",
)


def refresh(workspace: Workspace, *, force: bool = False) -> None:
    """Rebuilds the database if a record, or the file itself, has changed since it was built."""
    stamp = workspace.cache / "database.stamp"
    files = [workspace.database, write_ahead_log(workspace.database)]
    with locked(workspace.database):
        # Listed before anything is read, so that a record that changes meanwhile is seen next time.
        records = _Records.of(workspace)
        if not force and stamp.exists() and stamp.read_bytes() == _fingerprint(files, records.fingerprint):
            return
        try:
            _build(workspace, records)
        except (EscapesError, FileNotFoundError):
            # Another command may have replaced a run while we were reading it.
            if records == (records := _Records.of(workspace)):
                raise
            _build(workspace, records)
        write_bytes(stamp, _fingerprint(files, records.fingerprint))


def write_set_database(set_folder: Path, set_hash: str, destination: Path) -> None:
    name = read_record(set_folder / SUMMARY, SetSummary).name
    with drafting(destination) as draft:
        offer_sets(draft, [SetSource(name, "frozen", [set_folder], hash=set_hash)])
        draft.run("sets")


@dataclass(frozen=True)
class _Records:
    sets: list[SetSource]
    run_files: list[str]
    matching_files: list[str]
    fingerprint: bytes

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        sets = find_sets(workspace)
        in_runs = _files(workspace.runs, depth=7)
        run_files = [path for path in in_runs if path.endswith(f"/{RUN_FILE}")]
        matching_files = _files(workspace.matchings, depth=8)
        inputs: list[str | Path] = [
            *run_files,
            *(path for path in in_runs if "/findings-" in path),
            *matching_files,
            *suite_files(workspace),
            *(path for source in sets for path in source.paths),
            *sorted(SQL_FOLDER.iterdir()),
        ]
        return cls(
            sets, run_files, matching_files, _fingerprint(inputs, f"{duckdb.__version__} {sets}".encode())
        )


def _build(workspace: Workspace, records: _Records) -> None:
    with drafting(workspace.database) as draft:
        offer_sets(draft, records.sets)
        offer_runs(draft, workspace, records.run_files, records.matching_files, records.sets)
        draft.run("sets", "runs")
        offer_cases(draft, suite_files(workspace))
        draft.run(*_SCRIPTS)


def _files(root: Path, depth: int) -> list[str]:
    # Strings, since a large study has tens of thousands, and every query looks at them all.
    paths = [str(root)]
    for _ in range(depth):
        paths = [f"{folder}/{name}" for folder in paths for name in _names(folder) if name[0] != "."]
    return sorted(paths)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []


def _fingerprint(paths: Iterable[str | Path], context: bytes) -> bytes:
    """The time of a file's last change is the kernel's: unlike that of modification, it can't be put back."""
    lines = [context]
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116
        except FileNotFoundError:
            continue
        lines.append(f"{path!a} {status.st_ino} {status.st_size} {status.st_ctime_ns}".encode())
    return digest(b"\n".join(lines)).encode()
