from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from prefect import flow

from escapes.errors import EmptySet
from escapes.flows.assemble import assemble
from escapes.flows.failures import Failures
from escapes.flows.freeze import freeze
from escapes.flows.match import match
from escapes.flows.mine import mine
from escapes.flows.score import score
from escapes.flows.verify import verify
from escapes.records.results import Scores
from escapes.records.sealed_set import FrozenSet
from escapes.report.stage import write_report
from escapes.workspace.layout import Workspace
from escapes.workspace.scans import load_scans


@flow
def build(
    workspace: str = ".",
    set_name: str | None = None,
    execute: bool = True,
    min_per_product: int | None = None,
    max_per_product: int | None = None,
    forward: bool = False,
) -> FrozenSet | dict[str, Scores | None]:
    """Mine, verify, assemble and freeze. With `forward`, do that for each sealed scan, and score it."""

    def build_set(name: str | None) -> FrozenSet:
        mine(workspace, name)
        verify(workspace, name, execute)
        assemble(workspace, name, min_per_product, max_per_product)
        return freeze(workspace, name)

    if not forward:
        return build_set(set_name)
    failures = Failures()
    scans = [scan for scan in load_scans(Workspace.open(Path(workspace))) if scan.seal]
    scores: dict[str, Scores | None] = {scan.label: None for scan in scans}
    for scan in scans:
        name = scan.set_name(datetime.now(UTC).date())
        # A young scan has no reports yet, which is no failure.
        with failures.kept(scan.label), suppress(EmptySet):
            if not Workspace.open(Path(workspace), name).frozen_set.exists():
                build_set(name)
            match(scan.label, workspace, name)
            scores[scan.label] = score(scan.label, workspace, name)
    if any(scores.values()):
        with failures.kept():
            write_report(Workspace.open(Path(workspace)))
    failures.raise_any()
    return scores
