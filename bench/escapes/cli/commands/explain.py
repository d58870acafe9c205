from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("explain")
@click.argument("issue", metavar="OWNER/NAME#N")
@options.in_workspace
def command(workspace: "Workspace", issue: str) -> None:
    """Say why an issue is in the set or out of it, and who caught it."""
    from escapes.cli.terminal import console, plain
    from escapes.score.explain import explain

    for line in explain(workspace, issue):
        console.print(plain(" ".join(line.splitlines())))
