"""Stored runs. A run exists once its `run.json` does, which is written last."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from escapes.records.base import digest
from escapes.records.findings import Finding, RankedFinding
from escapes.records.run import Run, RunKey
from escapes.workspace.files import json_lines, read_record, read_records, write_bytes, write_record
from escapes.workspace.layout import Workspace

RUN_FILE = "run.json"


def findings_file(workspace: Workspace, run: Run) -> Path:
    """Named by its content, so that replacing a run can't pair it with the wrong findings."""
    return workspace.run(run) / f"findings-{run.findings_hash[:16]}.jsonl"


def transcript_file(workspace: Workspace, key: RunKey) -> Path:
    """What the arm printed. An import has none."""
    return workspace.run(key) / "transcript.txt"


def save_run(workspace: Workspace, run: Run, findings: Iterable[Finding]) -> Run:
    """Ranks and stores the findings, and fills in the run's `hits` and `findings_hash`."""
    ranked = [RankedFinding(**dict(finding) | {"rank": rank}) for rank, finding in enumerate(findings, 1)]
    content = json_lines(ranked)
    run = run.model_copy(update={"hits": len(ranked), "findings_hash": digest(content)})
    write_bytes(findings_file(workspace, run), content)
    write_record(workspace.run(run) / RUN_FILE, run)
    for replaced in set(workspace.run(run).glob("*findings-*")) - {findings_file(workspace, run)}:
        replaced.unlink(missing_ok=True)
    return run


def load_run(workspace: Workspace, key: RunKey) -> Run | None:
    path = workspace.run(key) / RUN_FILE
    return read_record(path, Run) if path.exists() else None


def load_runs(workspace: Workspace, label: str) -> list[Run]:
    return [read_record(path, Run) for path in sorted((workspace.runs / label).glob(f"*/*/*/*/*/{RUN_FILE}"))]


def runs_of_arm(workspace: Workspace, label: str, arm: str, mode: str = "*") -> Iterator[Run]:
    paths = (workspace.runs / label / arm).glob(f"*/{mode}/*/*/{RUN_FILE}")
    return (read_record(path, Run) for path in paths)


def load_findings(workspace: Workspace, run: Run) -> list[RankedFinding]:
    return read_records(findings_file(workspace, run), RankedFinding)
