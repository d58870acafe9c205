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
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Mine, verify, assemble and freeze a set."""
    from escapes.cli.funnel import show_frozen

    show_frozen(call_flow("build", workspace, **parameters))
