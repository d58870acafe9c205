from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("query")
@click.argument("sql")
@options.as_json
@options.in_workspace
def command(workspace: "Workspace", sql: str, as_json: bool) -> None:
    """Run SQL on the workspace's DuckDB views, without changing anything.

    `SHOW TABLES` lists the views, and `DESCRIBE leaderboard` gives one's columns. They hold every set of the
    workspace, told apart by `set_name`.
    """
    from escapes.cli.rows import show_rows
    from escapes.database.query import query

    show_rows(query(workspace, sql), as_json=as_json)
