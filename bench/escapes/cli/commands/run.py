from __future__ import annotations

from pathlib import Path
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
@click.option(
    "--new-cap", is_flag=True, help="Give each scan that ended in a fault a whole cap again, and pay anew."
)
@options.repeats
@click.option("--product", "products", multiple=True, metavar="P", help="Only this product; may be repeated.")
@click.option(
    "--cases",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="Run on the labelled cases in this folder, in place of products. --product then names a case.",
)
@options.clones
@options.model_env
@options.in_workspace
def command(workspace: Workspace, **parameters: Any) -> None:
    """Run a bug finder on the set's products, or on labelled cases."""
    from escapes.arms.plan import check_request, products_to_run
    from escapes.arms.request import RunRequest
    from escapes.cases.reading import read_cases
    from escapes.cli.runs import show_runs

    if parameters["cases"]:
        if parameters["mode"] != "snapshot":
            raise click.UsageError("--cases is a mode of its own: leave out --mode")
        parameters["mode"] = "case"
    # A bad request need not wait for Prefect.
    request = RunRequest(**parameters)
    check_request(workspace, request)
    if request.cases:
        read_cases(request.cases)
    else:
        products_to_run(workspace, request)
    show_runs(call_flow("run", workspace, **parameters))
