from __future__ import annotations

from typing import TYPE_CHECKING

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("mine")
@options.in_workspace
def command(workspace: Workspace) -> None:
    """Read each product's closed issues and their fixes."""
    from escapes.cli.terminal import console, table

    console.print(table(["Product", "Closed issues"], call_flow("mine", workspace).items()))
