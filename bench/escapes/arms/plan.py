"""Which scans a request asks for."""

from pathlib import Path

from pydantic import BaseModel, Field

from escapes.arms.labels import check_label, identity_of
from escapes.arms.registry import load_arm
from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.records.config import Product
from escapes.records.names import PlainName
from escapes.records.run import Mode, RunKey
from escapes.records.sealed_set import FrozenSet
from escapes.records.targets import entries_by_commit
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.seal import load_set

# The other modes hand the arm more than a commit.
_MODES = ("snapshot", "pre-fix", "fixed")


class RunRequest(BaseModel, frozen=True, extra="forbid"):
    arm: PlainName
    label: PlainName
    mode: Mode = "snapshot"
    cap_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    repeats: int = Field(default=1, ge=1)
    products: list[str] = []
    model_env: Path | None = None

    def cap(self, workspace: Workspace) -> float | None:
        """For one scan of one commit."""
        return workspace.config.cap_usd if self.cap_usd is None else self.cap_usd


def products_to_run(workspace: Workspace, request: RunRequest) -> list[Product]:
    """Refuses a request that can't be carried out, before any work is done."""
    arm = load_arm(workspace, request.arm, request.model_env)
    bugs = _set_for(workspace, request.mode)
    offered = [each.repo for each in (bugs.summary.products if bugs else workspace.config.products)]
    products = {each.repo: each for each in map(workspace.product, request.products or offered)}
    if outside := products.keys() - set(offered):
        raise InputError(
            f"{min(outside)} is not in the set {workspace.config.name}: choose from {', '.join(offered)}"
        )
    if not products:
        raise InputError(f"There is no product to run on: add one under [[products]] in {CONFIG_FILE}")
    check_label(workspace, request.label, request.arm, identity_of(arm, request.cap(workspace)))
    return list(products.values())


def plan_runs(workspace: Workspace, request: RunRequest, product: Product) -> list[RunKey]:
    """Finished runs too, which `run_scan` returns as they are."""
    bugs = _set_for(workspace, request.mode)
    commits = (
        entries_by_commit(bugs, product.repo, request.mode) if bugs else [snapshot_commit(workspace, product)]
    )
    return [
        RunKey(
            label=request.label,
            arm=request.arm,
            product=product.repo,
            mode=request.mode,
            commit=commit,
            repeat=repeat,
        )
        for repeat in range(1, request.repeats + 1)
        for commit in commits
    ]


def snapshot_commit(workspace: Workspace, product: Product) -> str:
    """The one that the set has pinned, if there is a set."""
    bugs = _set_for(workspace, "snapshot")
    if bugs and (pinned := entries_by_commit(bugs, product.repo, "snapshot")):
        return next(iter(pinned))
    snapshot = workspace.config.snapshot
    if commit := Repo(workspace.clone(product.repo)).commit_before(snapshot):
        return commit
    raise InputError(
        f"{product.repo} has no commit before {snapshot:%Y-%m-%d %H:%M} UTC: choose a later `snapshot`"
    )


def _set_for(workspace: Workspace, mode: Mode) -> FrozenSet | None:
    """Only snapshot mode can do without one."""
    if mode not in _MODES:
        raise InputError(f"No arm runs in the mode {mode}: choose from {', '.join(_MODES)}")
    return load_set(workspace) if mode != "snapshot" or workspace.frozen_set.exists() else None
