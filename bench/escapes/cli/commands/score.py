from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("score")
@options.label
@options.in_workspace
def command(workspace: "Workspace", label: str) -> None:
    """Print a label's leaderboard, and merge its scores into sealed/results.json."""
    from escapes.cli.leaderboard import show_scores
    from escapes.score.stage import score_label

    show_scores(score_label(workspace, label))
