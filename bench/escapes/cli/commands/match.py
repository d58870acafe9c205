from __future__ import annotations

from typing import TYPE_CHECKING

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("match")
@options.label
@options.in_workspace
def command(workspace: Workspace, label: str) -> None:
    """Match findings to bugs, by execution and by location."""
    from escapes.cli.leaderboard import show_scores
    from escapes.score.stage import score_label

    call_flow("match", workspace, label=label)
    show_scores(score_label(workspace, label))
