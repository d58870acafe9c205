from pathlib import Path
from typing import TYPE_CHECKING

import click

from escapes.cli.options import in_workspace
from escapes.errors import EscapesError

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(True, path_type=Path))
@in_workspace
def command(workspace: "Workspace", paths: tuple[Path, ...]) -> None:
    """Fail if a held-out product is named in these files or folders.

    The held-out products are those of the frozen set or, before there is one, all that are configured.
    """
    from escapes.cli.terminal import plain
    from escapes.sets.guard import held_out, mentions

    products, named = held_out(workspace), set()
    for mention in mentions(workspace, products, paths):
        click.echo(plain(mention).encode(errors="replace"))
        named.add(mention.product)
    if named:
        raise EscapesError(
            f"These files name held-out products: {', '.join(sorted(named))}. "
            "Remove the mentions or, if a bug finder was tuned on one, put it on a development list."
        )
    click.echo(f"No held-out product is named. Looked for: {', '.join(products)}")
