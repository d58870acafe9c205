from pathlib import Path

from prefect import flow

from escapes.arms.plan import check_request, products_to_run, targets_of
from escapes.arms.request import Job, RunRequest
from escapes.arms.spending import forecast, total_cap
from escapes.arms.stage import run_scan
from escapes.cases.stage import enrol
from escapes.cases.trees import Trees
from escapes.database.build import refresh
from escapes.flows.artifacts import publish_runs
from escapes.flows.failures import Failures
from escapes.flows.tasks import for_each
from escapes.mine.cloning import clone_product
from escapes.records.run import Mode, Run, Target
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
    cases: Path | None = None,
    clones: Path | None = None,
    new_cap: bool = False,
) -> list[Run]:
    """Run one arm on labelled cases, on the set's products, or with no set on all configured ones."""
    request = RunRequest(
        arm=arm,
        label=label,
        mode="case" if cases else mode,
        cap_usd=cap_usd,
        new_cap=new_cap,
        repeats=repeats,
        products=products or [],
        model_env=model_env,
        cases=cases and Path(workspace, cases).resolve(),
        clones=clones and Path(workspace, clones).resolve(),
    )
    return run_arms(Workspace.open(Path(workspace), set_name), [request])


def run_arms(workspace: Workspace, requests: list[RunRequest]) -> list[Run]:
    """All under one `total_cap_usd`. An arm or a product that fails does not stop the others."""
    failures = Failures()
    jobs: list[Job] = []
    for request in requests:
        with failures.kept(request.arm if len(requests) > 1 else ""):
            check_request(workspace, request)
            jobs += request.jobs(_targets(workspace, request, failures))
    print(forecast(workspace, jobs), flush=True)
    runs, total = [], total_cap(workspace)
    with failures.kept():
        runs = for_each(workspace, "run", run_scan, {job.name: {"job": job, "total": total} for job in jobs})
        publish_runs(runs)
    refresh(workspace)
    failures.raise_any()
    return runs


def _targets(workspace: Workspace, request: RunRequest, failures: Failures) -> list[Target]:
    if request.cases:
        trees = Trees(workspace, clone_product, request.clones)
        return enrol(request.cases, request.label, trees, request.products)
    targets = []
    for product in products_to_run(workspace, request):
        with failures.kept(product.repo):
            if not workspace.clone(product.repo).exists():
                clone_product(workspace, product)
            targets += targets_of(workspace, product, request.mode)
    return targets
