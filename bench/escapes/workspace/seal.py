"""The files of a frozen set. Nothing reads them without checking every byte first."""

from pathlib import Path

from escapes.errors import InputError, SealBroken
from escapes.records.base import digest
from escapes.records.entry import Candidate, Entry
from escapes.records.sealed_set import BugSet, FrozenSet, Manifest, SetSummary
from escapes.workspace.files import json_lines, read_record, read_records
from escapes.workspace.layout import Workspace
from escapes.workspace.scans import check_scan

SUMMARY, ENTRIES, CANDIDATES, MANIFEST = "set.json", "entries.jsonl", "candidates.jsonl", "manifest.json"
# DuckDB's bytes differ between builds, so its checksum stands beside the set's hash and not inside it.
DATABASE, DATABASE_CHECKSUM = "set.duckdb", "set.duckdb.sha256"


def canonical_files(bugs: BugSet) -> dict[str, bytes]:
    return {
        SUMMARY: json_lines([bugs.summary]),
        ENTRIES: json_lines(bugs.entries),
        CANDIDATES: json_lines(bugs.candidates),
    }


def manifest_of(files: dict[str, bytes]) -> Manifest:
    checksums = {name: digest(content) for name, content in files.items()}
    return Manifest(hash=digest({**checksums}), files=checksums)


def database_checksum(folder: Path) -> bytes:
    """In the form that `sha256sum --check` reads."""
    return f"{digest((folder / DATABASE).read_bytes())}  {DATABASE}\n".encode()


def check_seal(folder: Path) -> str:
    """The hash of the set in `folder`, if it is exactly as it was frozen."""
    try:
        actual = manifest_of({name: (folder / name).read_bytes() for name in (SUMMARY, ENTRIES, CANDIDATES)})
        recorded = (folder / MANIFEST).read_bytes()
        altered = [name for name, checksum in actual.files.items() if checksum.encode() not in recorded]
        if not altered and recorded != json_lines([actual]):
            altered.append(MANIFEST)
        if (folder / DATABASE_CHECKSUM).read_bytes() != database_checksum(folder):
            altered.append(DATABASE)
    except FileNotFoundError as error:
        raise _broken(folder, f"{Path(error.filename).name} is missing") from None
    if altered:
        raise _broken(folder, f"the checksum of {' and '.join(altered)} is not the recorded one")
    # DuckDB replays this log on opening, so it changes the data without changing the file.
    if (folder / f"{DATABASE}.wal").exists():
        raise _broken(folder, f"{DATABASE}.wal holds changes to its database")
    return actual.hash


def load_set(workspace: Workspace) -> FrozenSet:
    folder = workspace.frozen_set
    if not folder.exists():
        raise InputError(f"No set named {folder.name} is frozen: run `escapes build`, or pass --set NAME")
    if workspace.scan:
        check_scan(workspace, workspace.scan)
    return FrozenSet(
        hash=check_seal(folder),
        summary=read_record(folder / SUMMARY, SetSummary),
        entries=read_records(folder / ENTRIES, Entry),
        candidates=read_records(folder / CANDIDATES, Candidate),
    )


def _broken(folder: Path, cause: str) -> SealBroken:
    return SealBroken(
        f"The seal of set {folder.name} is broken: {cause}. "
        f"Restore {folder} from a backup, or build a set under a new name."
    )
