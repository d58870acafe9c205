"""What a flow run leaves in Prefect's UI."""

from prefect.artifacts import create_table_artifact

from escapes.records.forward import ForwardScan
from escapes.records.results import Scores
from escapes.records.run import Run
from escapes.records.sealed_set import SetSummary

_LEADERBOARD = (
    "mode",
    "rank",
    "arm",
    "source",
    "bugs",
    "caught",
    "recall",
    "low",
    "high",
    "cost_usd",
    "complete",
)
_RUNS = ("arm", "product", "mode", "repeat", "status", "hits", "cost_usd")


def publish_funnel(summary: SetSummary) -> None:
    rows = [step.model_dump() for step in summary.funnel]
    create_table_artifact(rows, key="funnel", description=f"The funnel of set {summary.name}")


def publish_runs(runs: list[Run]) -> None:
    rows = [{column: getattr(run, column) for column in _RUNS} for run in runs]
    create_table_artifact(rows, key="runs", description="What each arm did")


def publish_leaderboard(scores: Scores) -> None:
    rows = [{column: getattr(block, column) for column in _LEADERBOARD} for block in scores.blocks]
    kind = " (fixtures, not real products)" if any(block.fixtures for block in scores.blocks) else ""
    create_table_artifact(rows, key="leaderboard", description=f"The scores of {scores.label}{kind}")


def publish_scan(scan: ForwardScan) -> None:
    rows = [{"product": product, "commit": commit} for product, commit in scan.commits.items()]
    state = f"sealed as {scan.seal.hash}" if scan.seal else "not sealed"
    create_table_artifact(rows, key="scan", description=f"{scan.label}, {state}")
