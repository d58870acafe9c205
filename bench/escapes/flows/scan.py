from datetime import UTC, datetime
from pathlib import Path

from prefect import flow

from escapes.arms.lineup import requests_for, require_total_cap
from escapes.flows.artifacts import publish_scan
from escapes.flows.failures import Failures
from escapes.flows.run import run_arms
from escapes.mine.cloning import clone_product
from escapes.records.forward import ForwardScan
from escapes.workspace.layout import Workspace
from escapes.workspace.scans import begin_scan, seal_scan


@flow
def scan(
    workspace: str = ".",
    label: str | None = None,
    arms: list[str] | None = None,
    cap_usd: float | None = None,
    repeats: int = 1,
    model_env: Path | None = None,
) -> ForwardScan:
    """Run the configured arms on each product as it is today, and seal the findings for a later build."""
    opened = Workspace.open(Path(workspace))
    label = label or f"scan-{datetime.now(UTC):%Y-%m-%d}"
    requests = requests_for(opened, arms, label=label, cap_usd=cap_usd, repeats=repeats, model_env=model_env)
    require_total_cap(opened, requests)
    failures = Failures()
    begin_scan(opened, label, lambda: _heads(opened, failures))
    with failures.kept():
        run_arms(Workspace.open(opened.root, label), requests)
    sealed = seal_scan(opened, label)
    publish_scan(sealed)
    failures.raise_any()
    return sealed


def _heads(workspace: Workspace, failures: Failures) -> dict[str, str]:
    """A product that can't be fetched is left out, since today's state of the others will not come again."""
    heads = {}
    for product in workspace.products():
        with failures.kept(product.repo):
            heads[product.repo] = clone_product(workspace, product).text("rev-parse", "HEAD").strip()
    if not heads:
        failures.raise_any()
    return heads
