from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("score")
@options.label
@click.option(
    "--judge/--no-judge",
    default=None,
    help="Ask the judge for any votes not yet stored, or leave its votes out.  [default: as last time]",
)
@click.option("--cap-usd", type=options.dollars, metavar="X", help="The most that the judge may spend now.")
@options.model_env
@options.in_workspace
def command(
    workspace: Workspace, label: str, judge: bool | None, cap_usd: float | None, model_env: Path | None
) -> None:
    """Print a label's leaderboard, and merge its scores into sealed/results.json."""
    from escapes.cli.leaderboard import show_scores
    from escapes.match.judge.ballots import judge_terms
    from escapes.match.settle import dismiss_judge, settle_label
    from escapes.score.stage import score_label

    if judge:
        judge_terms(workspace, cap_usd)  # A mistake is told before Prefect has started.
        show_scores(
            call_flow("score", workspace, label=label, judge=True, cap_usd=cap_usd, model_env=model_env)
        )
        return
    if cap_usd is not None:
        raise click.UsageError("--cap-usd is the judge's cap: add --judge, or leave it out")
    if judge is False:
        dismiss_judge(workspace, label)
    settle_label(workspace, label)
    show_scores(score_label(workspace, label))
