from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


@click.command("import")
@options.arm
@options.label
@click.option("--product", "name", required=True, metavar="OWNER/NAME", help="The product that was scanned.")
@click.option(
    "--repeat", type=options.repeat_number, default=1, metavar="N", help="Which repeat this is.  [default: 1]"
)
@click.option("--commit", metavar="SHA", help="The commit that was scanned.  [default: the snapshot commit]")
@click.option("--cost-usd", type=options.dollars, metavar="X", help="What the scan cost, if that is known.")
@click.option("--all", "unlimited", is_flag=True, help="Count every finding, not only the first ten.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.in_workspace
def command(workspace: "Workspace", name: str, **request: Any) -> None:
    """Take findings that were made elsewhere, as JSON or SARIF."""
    from escapes.arms.importing import Import, import_findings
    from escapes.cli.terminal import plain
    from escapes.git.repo import Repo
    from escapes.mine.cloning import clone_product

    product = workspace.product(name)
    clone = Repo(workspace.clone(product.repo))
    # Unless a commit is pinned and at hand, the clone may be missing or from before the scan.
    is_pinned = request["commit"] or workspace.frozen_set.exists()
    if not (is_pinned and clone.resolve(request["commit"] or "HEAD")):
        clone_product(workspace, product)
    run = import_findings(workspace, product, Import(**request))
    for problem in run.problems:
        click.echo(plain(f"Warning: {request['file']}: {problem}"), err=True)
    findings = "1 finding" if run.hits == 1 else f"{run.hits:,} findings"
    click.echo(
        f"Imported {findings} of {run.arm} on {run.product} at {run.commit[:10]}. {run.detail}".strip()
    )
    click.echo(f"Next: escapes match --label {run.label} && escapes score --label {run.label}")
