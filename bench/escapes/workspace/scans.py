"""Forward scans: their commits are stored before any arm runs, and their runs are sealed afterwards."""

from collections.abc import Callable
from datetime import UTC, datetime

from escapes.errors import InputError, SealBroken
from escapes.records.base import digest
from escapes.records.forward import ForwardScan, ScanSeal
from escapes.workspace.files import read_record, write_record
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import RUN_FILE, load_runs


def load_scans(workspace: Workspace) -> list[ForwardScan]:
    """Oldest first."""
    scans = [read_record(path, ForwardScan) for path in workspace.scans.glob("*.json")]
    return sorted(scans, key=lambda scan: scan.started_at)


def begin_scan(workspace: Workspace, label: str, heads: Callable[[], dict[str, str]]) -> ForwardScan:
    """A scan that has already begun keeps its commits, so that nothing is paid for twice."""
    path = workspace.scan_file(label)
    with locked(path):
        if not path.exists():
            _check_label(workspace, label)
            commits = heads()
            # After fetching, so that no commit is later than the scan, and in git's whole seconds.
            started_at = datetime.now(UTC).replace(microsecond=0)
            write_record(path, ForwardScan(label=label, started_at=started_at, commits=commits))
        return read_record(path, ForwardScan)


def _check_label(workspace: Workspace, label: str) -> None:
    if "@" in label:
        raise InputError(
            f"A scan's label can't hold @, which parts it from the day in its sets' names: {label}"
        )
    sets = [workspace.config.name, *(folder.name for folder in workspace.sets.glob("*"))]
    if load_runs(workspace, label) or label in (name.partition("@")[0] for name in sets):
        raise InputError(f"{label} already names a set or some runs: give the scan another --label")


def seal_scan(workspace: Workspace, label: str) -> ForwardScan:
    """A run that ended in a fault is left out. Sealing again adds those that have since been made good."""
    path = workspace.scan_file(label)
    with locked(path):
        scan = read_record(path, ForwardScan)
        check_scan(workspace, scan)
        files = [
            workspace.run(run) / RUN_FILE
            for run in load_runs(workspace, label)
            if run.source == "run" and run.status != "fault"
        ]
        runs = {str(file.relative_to(workspace.runs / label)): digest(file.read_bytes()) for file in files}
        if runs and not (scan.seal and scan.seal.runs == runs):
            seal = ScanSeal(sealed_at=datetime.now(UTC), runs=runs, hash=scan.hash_with(runs))
            scan = scan.model_copy(update={"seal": seal})
            write_record(path, scan)
        return scan


def check_scan(workspace: Workspace, scan: ForwardScan) -> None:
    """Whatever reads a run's findings holds them against its record, so the records are enough."""
    if not scan.seal:
        return
    altered = [workspace.scan_file(scan.label)] if scan.seal.hash != scan.hash_with(scan.seal.runs) else []
    for name, checksum in scan.seal.runs.items():
        file = workspace.runs / scan.label / name
        if not file.exists() or digest(file.read_bytes()) != checksum:
            altered.append(file)
    if altered:
        raise SealBroken(
            f"The seal of scan {scan.label} is broken: {altered[0]} is not as it was sealed. "
            "Restore it from a backup."
        )
