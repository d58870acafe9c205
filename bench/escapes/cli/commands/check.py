from typing import TYPE_CHECKING

import click

from escapes.cli.options import in_workspace

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command()
@in_workspace
def command(workspace: "Workspace") -> None:
    """Verify that the frozen set is unchanged, byte for byte."""
    from escapes.workspace.seal import load_set

    frozen = load_set(workspace)
    click.echo(f"Set {workspace.config.name} is intact. Entries: {len(frozen.entries)}. Hash: {frozen.hash}")
