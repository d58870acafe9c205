from pathlib import Path

from prefect import flow

from escapes.arms.lineup import requests_for
from escapes.flows.build import build
from escapes.flows.failures import Failures
from escapes.flows.match import match
from escapes.flows.run import run_arms
from escapes.flows.score import score
from escapes.records.results import Scores
from escapes.report.stage import write_report
from escapes.workspace.layout import Workspace


@flow(flow_run_name="bench {label}")
def bench(
    label: str,
    workspace: str = ".",
    set_name: str | None = None,
    arms: list[str] | None = None,
    execute: bool = True,
    cap_usd: float | None = None,
    repeats: int = 1,
    model_env: Path | None = None,
) -> Scores:
    """Build the set unless it is frozen, run every configured arm, match, score and report."""
    opened = Workspace.open(Path(workspace), set_name)
    requests = requests_for(opened, arms, label=label, cap_usd=cap_usd, repeats=repeats, model_env=model_env)
    if not opened.frozen_set.exists():
        build(workspace, set_name, execute)
    failures = Failures()
    with failures.kept():
        run_arms(opened, requests)
    with failures.kept():
        match(label, workspace, set_name)
    with failures.kept():
        scores = score(label, workspace, set_name)
        write_report(opened)
    failures.raise_any()
    return scores
