from __future__ import annotations

import getpass
from typing import TYPE_CHECKING

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace


def _name(text: str) -> str:
    if not text.strip():
        raise ValueError("a ruling needs a name")
    return text.strip()


@click.command("review")
@options.label
@click.option(
    "--by", type=_name, default=getpass.getuser, metavar="WHO", help="Who rules.  [default: your login name]"
)
@click.option("--all", "everything", is_flag=True, help="Every shortlisted pair, not only the doubtful ones.")
@click.option("--again", is_flag=True, help="The pairs that already have a ruling, to change it.")
@options.in_workspace
def command(workspace: Workspace, label: str, by: str, everything: bool, again: bool) -> None:
    """Rule on doubtful matches, without knowing the arm."""
    from escapes.cli.review import ask_about
    from escapes.match.review.doubts import pairs_to_review

    pairs = pairs_to_review(workspace, label, everything=everything, again=again)
    if not pairs:
        click.echo(f"Nothing to review under {label}.")
        return
    ruled = ask_about(workspace, pairs, by)
    click.echo(f"Ruled on {ruled} of {len(pairs)} as {by}.")
    if ruled:
        click.echo(f"Next: escapes score --label {label} --set {workspace.config.name}")
