from pathlib import Path
from typing import Any

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow


@click.command("scan")
@click.option(
    "--label",
    type=options.plain_name,
    metavar="L",
    help="The scan's name.  [default: scan-, and today's date]",
)
@options.arms
@options.cap_usd
@options.repeats
@options.model_env
def command(**parameters: Any) -> None:
    """Scan the products as they are today, to be scored as bugs are reported."""
    from escapes.cli.runs import show_runs
    from escapes.workspace.layout import Workspace
    from escapes.workspace.runs import load_runs

    workspace = Workspace.open(Path.cwd())
    scan = call_flow("scan", workspace, **parameters)
    show_runs(load_runs(workspace, scan.label))
    click.echo(f"{scan.label} is sealed. Hash: {scan.seal.hash}")
    click.echo("Later, `escapes build --forward` scores it against what users have reported since.")
