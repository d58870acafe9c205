from __future__ import annotations

from typing import TYPE_CHECKING

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("freeze")
@options.in_workspace
def command(workspace: Workspace) -> None:
    """Seal the assembled set under its name, for good."""
    from escapes.cli.funnel import show_frozen

    show_frozen(call_flow("freeze", workspace))
