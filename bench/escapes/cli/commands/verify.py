from __future__ import annotations

from typing import TYPE_CHECKING

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("verify")
@options.no_execute
@options.in_workspace
def command(workspace: Workspace, execute: bool) -> None:
    """Hold the mined issues against the six rules."""
    from escapes.cli.terminal import console, table

    rows = [(product, *counts) for product, counts in call_flow("verify", workspace, execute=execute).items()]
    console.print(table(["Product", "Closed issues", "Bugs", "Live", "Executable"], rows))
