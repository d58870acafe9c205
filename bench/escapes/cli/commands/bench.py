from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("bench")
@options.label
@options.arms
@options.no_execute
@options.cap_usd
@options.repeats
@options.model_env
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Build, run every configured arm, match, score and report."""
    from escapes.cli.leaderboard import show_scores

    show_scores(call_flow("bench", workspace, **parameters))
    click.echo(f"Report: {workspace.report / 'index.html'}")
