from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options
from escapes.cli.flow_call import call_flow

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("run")
@options.arm
@options.label
@click.option(
    "--mode",
    type=click.Choice(["snapshot", "pre-fix", "fixed", "aimed"]),
    default="snapshot",
    show_default=True,
    help="Which commits the arm gets.",
)
@options.cap_usd
@options.repeats
@click.option("--product", "products", multiple=True, metavar="P", help="Only this product; may be repeated.")
@options.model_env
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Run a bug finder on the set's products."""
    from escapes.arms.plan import check_request, products_to_run
    from escapes.arms.request import RunRequest
    from escapes.cli.runs import show_runs

    # A bad request need not wait for Prefect.
    request = RunRequest(**parameters)
    check_request(workspace, request)
    products_to_run(workspace, request)
    show_runs(call_flow("run", workspace, **parameters))
