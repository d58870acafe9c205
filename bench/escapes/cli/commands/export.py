import json
from typing import TYPE_CHECKING

import click

from escapes.cli.options import in_workspace

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command()
@in_workspace
def command(workspace: "Workspace") -> None:
    """Write the frozen set to standard output as SWE-bench JSON Lines."""
    from escapes.sets.export import swe_bench_instance
    from escapes.workspace.seal import load_set

    entries = load_set(workspace).entries
    # All are made before any is written, so that a failure leaves no shorter file that looks whole.
    click.echo("\n".join(json.dumps(swe_bench_instance(workspace, entry)) for entry in entries))
    if unproven := sum(not entry.executable for entry in entries):
        click.echo(
            f"FAIL_TO_PASS is empty in {unproven} of {len(entries)} lines, whose entries are not executable: "
            "leave those out before grading patches.",
            err=True,
        )
