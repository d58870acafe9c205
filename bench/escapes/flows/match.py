from pathlib import Path

from prefect import flow

from escapes.database.build import refresh
from escapes.errors import InputError
from escapes.flows.tasks import for_each
from escapes.match.stage import match_product
from escapes.mine.cloning import clone_product
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import load_runs
from escapes.workspace.seal import load_set


@flow(flow_run_name="match {label}")
def match(label: str, workspace: str = ".", set_name: str | None = None) -> None:
    """Match a label's findings to the set's entries, by execution and by location."""
    opened = Workspace.open(Path(workspace), set_name)
    scanned = {run.product for run in load_runs(opened, label)}
    if not scanned:
        raise InputError(f"No run has the label {label}: make one with `escapes run` or `escapes import`")
    products = [each.repo for each in load_set(opened).summary.products if each.repo in scanned]
    for_each(opened, "match", _match, {product: {"label": label, "product": product} for product in products})
    refresh(opened)


def _match(workspace: Workspace, label: str, product: str) -> None:
    # A later commit may confirm a finding, so the clone is brought up to date.
    clone_product(workspace, workspace.product(product))
    match_product(workspace, label, product)
