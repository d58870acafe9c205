from pathlib import Path

from prefect import flow
from rich.console import Console
from rich.progress import Progress

from escapes.flows.artifacts import publish_leaderboard
from escapes.match.settle import settle_label
from escapes.records.results import Scores
from escapes.score.stage import score_label
from escapes.workspace.layout import Workspace


@flow(flow_run_name="score {label}")
def score(
    label: str,
    workspace: str = ".",
    set_name: str | None = None,
    judge: bool = False,
    cap_usd: float | None = None,
    model_env: Path | None = None,
) -> Scores:
    """Ask the judge if told to, work out a label's scores, and store them in results.json."""
    opened = Workspace.open(Path(workspace), set_name)
    if judge:
        _judge(opened, label, cap_usd, model_env)
    settle_label(opened, label)
    scores = score_label(opened, label)
    publish_leaderboard(scores)
    return scores


def _judge(workspace: Workspace, label: str, cap_usd: float | None, model_env: Path | None) -> None:
    from escapes.match.judge.stage import judge_label  # which brings in the gateway

    with Progress(console=Console(stderr=True), redirect_stdout=False) as bars:
        bar = bars.add_task("judge", total=0)
        sitting = judge_label(
            workspace, label, cap_usd, model_env, lambda total: bars.update(bar, total=total, advance=1)
        )
    bars.console.print(sitting.summary(), markup=False, highlight=False, soft_wrap=True)
