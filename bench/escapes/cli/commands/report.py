from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("report")
@click.option(
    "--public",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write totals only, with nothing that names a held-out product or bug, in DIR.",
)
@options.in_workspace
def command(workspace: Workspace, folder: Path | None) -> None:
    """Write the static site, from sealed/results.json and the stored evidence."""
    from escapes.report.stage import write_public_report, write_report

    if folder:
        from escapes.arms.registry import BUILT_IN

        click.echo(f"Public report: {write_public_report(workspace, folder, known_arms=BUILT_IN)}")
    else:
        click.echo(f"Report: {write_report(workspace)}")
