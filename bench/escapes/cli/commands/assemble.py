from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("assemble")
@options.min_per_product
@options.max_per_product
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Apply the caps to the verified bugs."""
    from escapes.cli.funnel import show_funnel

    show_funnel(call_flow("assemble", workspace, **parameters))
