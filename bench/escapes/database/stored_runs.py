"""The runs of a workspace. DuckDB reads findings and matchings from where they lie: they may be millions."""

from pathlib import Path

from escapes.database.drafting import Draft
from escapes.database.stored_sets import SetSource, for_set
from escapes.records.base import digest
from escapes.records.run import Run
from escapes.workspace.files import read_record
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import findings_file


def offer_runs(
    draft: Draft, workspace: Workspace, run_files: list[str], matching_files: list[str], sets: list[SetSource]
) -> None:
    # A copy of a run's folder under another name must not count twice.
    runs = [
        run for path in map(Path, run_files) if workspace.run(run := read_record(path, Run)) == path.parent
    ]
    rows, findings, longest_line = [], [], 0
    for position, run in enumerate(runs, 1):
        path = findings_file(workspace, run)
        content = path.read_bytes() if path.exists() else b""
        is_intact = digest(content) == run.findings_hash
        rows.append(run.model_dump() | {"position": position, "findingsFile": path if is_intact else None})
        if is_intact and content:
            findings.append(path)
            longest_line = max(longest_line, *map(len, content.split(b"\n")))
    frozen = [for_set(workspace, source.name) for source in sets if source.state == "frozen"]
    # Most labels are matched against few of the sets, so only those pairs are looked for.
    stored = set(matching_files)
    pairs = {tuple(path.split("/")[-8:-6]) for path in stored}
    expected = (
        each.matching(run) for each in frozen for run in runs if (each.config.name, run.label) in pairs
    )
    matchings = [path for path in expected if str(path) in stored]
    draft.offer_rows("runs", rows)
    draft.offer_files("findings", findings)
    draft.offer_files("matchings", matchings)
    draft.let("longest_line", 1 + max([longest_line, *(path.stat().st_size for path in matchings)]))
