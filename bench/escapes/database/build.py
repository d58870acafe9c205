"""`sealed/escapes.duckdb`, and each frozen set's own database."""

import glob
from pathlib import Path

import duckdb

from escapes.database.drafting import SQL_FOLDER, Draft, drafting, write_ahead_log
from escapes.database.stored_sets import SetSource, find_sets, for_set, offer_sets
from escapes.records.base import digest
from escapes.records.run import Run
from escapes.records.sealed_set import SetSummary
from escapes.workspace.files import read_record, write_bytes
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import RUN_FILE, findings_file
from escapes.workspace.seal import SUMMARY

_SCRIPTS = ("sets", "runs", "outcomes", "intervals", "differences", "scores", "views")


def refresh(workspace: Workspace, *, force: bool = False) -> None:
    """Rebuilds the database if a record, or the file itself, has changed since it was built."""
    stamp = workspace.cache / "database.stamp"
    with locked(workspace.database):
        # Taken before anything is read, so that a record that changes meanwhile is seen next time.
        sets = find_sets(workspace)
        run_files = _files_of_runs(workspace.runs, "*.json*")
        records = _fingerprint(
            [*run_files, *_files_of_runs(workspace.matchings, "*/*.json")]
            + [str(path) for source in sets for path in source.paths]
            + [str(path) for path in sorted(SQL_FOLDER.iterdir())],
            f"{duckdb.__version__} {sets}",
        )
        files = [str(workspace.database), str(write_ahead_log(workspace.database))]
        if not force and stamp.exists() and stamp.read_bytes() == _fingerprint(files, records).encode():
            return
        with drafting(workspace.database) as draft:
            offer_sets(draft, sets)
            _offer_runs(draft, workspace, [Path(path) for path in run_files if path.endswith(RUN_FILE)], sets)
            draft.run(*_SCRIPTS)
        write_bytes(stamp, _fingerprint(files, records).encode())


def write_set_database(set_folder: Path, set_hash: str, destination: Path) -> None:
    name = read_record(set_folder / SUMMARY, SetSummary).name
    with drafting(destination) as draft:
        offer_sets(draft, [SetSource(name, "frozen", [set_folder], hash=set_hash)])
        draft.run("sets")


def _files_of_runs(root: Path, pattern: str) -> list[str]:
    # Strings, since a large study has tens of thousands, and every query looks at them all.
    return sorted(glob.glob(f"{glob.escape(str(root))}/*/*/*/*/*/*/{pattern}"))  # noqa: PTH207


def _fingerprint(paths: list[str], context: str) -> str:
    """The time of the last change is the kernel's: unlike the time of modification, it can't be put back."""
    lines = [context]
    for path in paths:
        try:
            status = Path(path).stat()
        except FileNotFoundError:
            continue
        lines.append(f"{path!a} {status.st_ino} {status.st_size} {status.st_ctime_ns}")
    return digest(lines)  # type: ignore[arg-type]


def _offer_runs(draft: Draft, workspace: Workspace, paths: list[Path], sets: list[SetSource]) -> None:
    # A copy of a run's folder under another name must not count twice.
    runs = [run for path in paths if workspace.run(run := read_record(path, Run)) == path.parent]
    findings = [findings_file(workspace, run) for run in runs]
    rows = (
        run.model_dump() | {"position": position, "findingsFile": path}
        for position, (run, path) in enumerate(zip(runs, findings, strict=True), 1)
    )
    draft.offer_rows("runs", rows)
    frozen = [for_set(workspace, source.name) for source in sets if source.state == "frozen"]
    matchings = [each.matching(run) for each in frozen for run in runs]
    sizes = {path: path.stat().st_size for path in findings + matchings if path.exists()}
    draft.offer_files("findings", (path for path in findings if path in sizes))
    draft.offer_files("matchings", (path for path in matchings if path in sizes))
    draft.let("largest_file", max(sizes.values(), default=0) + 1)
