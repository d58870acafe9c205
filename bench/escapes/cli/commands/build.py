from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("build")
@options.no_execute
@options.min_per_product
@options.max_per_product
@click.option(
    "--forward", is_flag=True, help="Build today's set for each sealed scan, and score the scan against it."
)
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Mine, verify, assemble and freeze a set."""
    from escapes.cli.funnel import show_frozen
    from escapes.cli.leaderboard import show_scores

    built = call_flow("build", workspace, **parameters)
    if not parameters["forward"]:
        show_frozen(built)
        return
    if not built:
        click.echo("No scan is sealed: run `escapes scan`.")
    for label, scores in built.items():
        if scores:
            show_scores(scores)
        else:
            click.echo(f"{label}: no bug that was in its code has yet been reported and fixed.")
