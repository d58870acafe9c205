from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.records.entry import BugClass, Severity
    from escapes.workspace.layout import Workspace


def _one_of(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


@click.command("correct")
@click.argument("issue", metavar="OWNER/NAME#N")
@click.option(
    "--class",
    "classes",
    type=_one_of("wrong-result", "broken-flow", "lost-data", "wrong-access", "crash"),
    multiple=True,
    help="Repeat it for several, the main one first.",
)
@click.option("--severity", type=_one_of("high", "medium", "low"))
@click.option("--bug/--not-bug", default=None, help="Whether it is a failure in normal use.")
@click.option("--live", type=_one_of("yes", "no", "unknown"), help="Whether the snapshot held the fault.")
@click.option("--by", required=True, metavar="WHO", help="Who says so.")
@click.option("--why", required=True, metavar="TEXT", help="On what grounds.")
@options.in_workspace
def command(
    workspace: Workspace,
    issue: str,
    classes: tuple[BugClass, ...],
    severity: Severity | None,
    bug: bool | None,
    live: Literal["yes", "no", "unknown"] | None,
    by: str,
    why: str,
) -> None:
    """Overrule a guess about an issue, on the record."""
    from escapes.records.entry import Correction
    from escapes.verify.corrections import record_correction
    from escapes.workspace.issue_names import issue_name

    product, number = issue_name(issue)
    said = Correction(
        by=by, why=why, bug=bug, classes=list(dict.fromkeys(classes)), severity=severity, live=live
    )
    record_correction(workspace, product, number, said)
    click.echo(f"Recorded the correction of {product}#{number}.")
    if workspace.frozen_set.exists():
        click.echo(
            f"Set {workspace.config.name} is frozen: `escapes build --set NEW-NAME` makes one with it."
        )
    else:
        click.echo("It takes effect at the next `escapes verify` or `escapes build`.")
