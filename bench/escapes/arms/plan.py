"""Which scans a request asks for."""

from escapes.arms.labels import check_label, identity_of
from escapes.arms.registry import load_arm
from escapes.arms.request import RunRequest
from escapes.arms.spending import could_spend
from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.records.config import Product
from escapes.records.run import Mode, Target
from escapes.records.sealed_set import FrozenSet
from escapes.records.targets import entries_by_commit
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.seal import load_set


def check_request(workspace: Workspace, request: RunRequest) -> None:
    """Refuses a request that can't be carried out, before any work is done."""
    arm, cap = load_arm(workspace, request), request.cap(workspace)
    if arm.spends == "always" and not cap:
        raise InputError(
            f"{request.arm} calls a model, so it needs a cap above zero: "
            f"give --cap-usd, or `cap_usd` in {CONFIG_FILE}"
        )
    total = workspace.config.total_cap_usd
    if cap and total and cap > total and could_spend(workspace, request):
        raise InputError(
            f"One scan by {request.arm} may cost ${cap:g}, which is over `total_cap_usd` (${total:g}): "
            "lower the cap, or raise the total"
        )
    check_label(workspace, request, identity_of(workspace, request, arm))


def products_to_run(workspace: Workspace, request: RunRequest) -> list[Product]:
    bugs = _set_for(workspace, request.mode)
    offered = [each.repo for each in (bugs.summary.products if bugs else workspace.config.products)]
    products = {each.repo: each for each in map(workspace.product, request.products or offered)}
    if outside := products.keys() - set(offered):
        raise InputError(
            f"{min(outside)} is not in the set {workspace.config.name}: choose from {', '.join(offered)}"
        )
    if not products:
        raise InputError(f"There is no product to run on: add one under [[products]] in {CONFIG_FILE}")
    return list(products.values())


def targets_of(workspace: Workspace, product: Product, mode: Mode) -> list[Target]:
    bugs = _set_for(workspace, mode)
    commits = entries_by_commit(bugs, product.repo, mode) if bugs else [snapshot_commit(workspace, product)]
    return [
        Target(
            product=product.repo,
            mode=mode,
            commit=commit,
            clone=workspace.clone(product.repo),
            direction=product.direction,
            setup=product.setup,
        )
        for commit in commits
    ]


def snapshot_commit(workspace: Workspace, product: Product) -> str:
    """The one that the set or the forward scan has pinned, if there is one."""
    bugs = _set_for(workspace, "snapshot")
    if bugs and (pinned := entries_by_commit(bugs, product.repo, "snapshot")):
        return next(iter(pinned))
    snapshot, clone = workspace.config.snapshot, Repo(workspace.clone(product.repo))
    if commit := workspace.scanned_commit(product.repo) or clone.commit_before(snapshot):
        return commit
    raise InputError(
        f"{product.repo} has no commit before {snapshot:%Y-%m-%d %H:%M} UTC: choose a later `snapshot`"
    )


def _set_for(workspace: Workspace, mode: Mode) -> FrozenSet | None:
    """Only snapshot mode can do without one."""
    if mode == "case":
        raise InputError("The mode `case` scans labelled cases, not products: give --cases DIR")
    return load_set(workspace) if mode != "snapshot" or workspace.frozen_set.exists() else None
