from pathlib import Path

from prefect import flow

from escapes.arms.plan import RunRequest, plan_runs, products_to_run
from escapes.arms.stage import run_scan
from escapes.database.build import refresh
from escapes.flows.failures import Failures
from escapes.flows.tasks import for_each
from escapes.mine.cloning import clone_product
from escapes.records.config import Product
from escapes.records.run import Mode, Run, RunKey
from escapes.workspace.layout import Workspace


@flow(flow_run_name="run {arm} as {label}")
def run(
    arm: str,
    label: str,
    workspace: str = ".",
    set_name: str | None = None,
    mode: Mode = "snapshot",
    cap_usd: float | None = None,
    repeats: int = 1,
    products: list[str] | None = None,
    model_env: Path | None = None,
) -> list[Run]:
    """Run one arm on the set's products, or on all configured ones if there is no set yet."""
    opened = Workspace.open(Path(workspace), set_name)
    request = RunRequest(
        arm=arm,
        label=label,
        mode=mode,
        cap_usd=cap_usd,
        repeats=repeats,
        products=products or [],
        model_env=model_env,
    )
    failures = Failures()
    keys: list[RunKey] = []
    for product in products_to_run(opened, request):
        with failures.kept(product.repo):
            keys += _plan(opened, request, product)
    runs = []
    with failures.kept():
        runs = for_each(
            opened, "run", run_scan, {_name(key): {"request": request, "key": key} for key in keys}
        )
    refresh(opened)
    failures.raise_any()
    return runs


def _plan(workspace: Workspace, request: RunRequest, product: Product) -> list[RunKey]:
    if not workspace.clone(product.repo).exists():
        clone_product(workspace, product)
    return plan_runs(workspace, request, product)


def _name(key: RunKey) -> str:
    return f"{key.product}@{key.commit[:10]} #{key.repeat}"
