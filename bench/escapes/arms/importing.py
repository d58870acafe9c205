"""Takes findings that were made elsewhere as a run."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from escapes.arms.plan import snapshot_commit
from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import MOST_BYTES, read_findings
from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.records.config import Product
from escapes.records.run import Run
from escapes.workspace.files import read_user_text
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.runs import runs_of_arm, save_run


@dataclass(frozen=True)
class Import:
    file: Path
    arm: str
    label: str
    repeat: int = 1
    commit: str | None = None
    """The snapshot commit, if none is given."""
    cost_usd: float | None = None
    unlimited: bool = False


def import_findings(workspace: Workspace, product: Product, request: Import) -> Run:
    """Replaces an earlier import of the same scan, but never a run that was made here."""
    if request.file.stat().st_size > MOST_BYTES:
        raise InputError(f"{request.file} is over the limit of {MOST_BYTES // 10**6} MB: report fewer hits")
    repo = Repo(workspace.clone(product.repo))
    snapshot = snapshot_commit(workspace, product)
    if not (commit := repo.resolve(request.commit or snapshot)):
        raise InputError(
            f"{product.repo} has no commit {request.commit or snapshot}: give the SHA that was scanned"
        )
    try:
        files = {file.path for file in repo.files(commit)}
        reading = read_findings(read_user_text(request.file), files, unlimited=request.unlimited)
    except Unreadable as error:
        raise InputError(f"Can't import {request.file}: {error}") from None
    now = datetime.now(UTC)
    run = Run(
        label=request.label,
        arm=request.arm,
        product=product.repo,
        mode="snapshot",
        commit=commit,
        repeat=request.repeat,
        status="finished",
        detail="" if commit == snapshot else "It is scored only against a set whose snapshot is this commit.",
        source="imported",
        started_at=now,
        finished_at=now,
        cost_usd=request.cost_usd,
        unlimited=request.unlimited,
        problems=list(reading.problems),
    )
    with locked(workspace.run(run)), locked(workspace.runs / run.label / run.arm):
        if any(other.source == "run" for other in runs_of_arm(workspace, run.label, run.arm)):
            raise InputError(
                f"The label {run.label} holds runs of {run.arm} that were made here: "
                "import under another label or arm"
            )
        return save_run(workspace, run, reading.findings)
