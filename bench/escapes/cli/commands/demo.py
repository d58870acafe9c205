import shutil
from pathlib import Path

import click

from escapes.cli.flow_call import call_flow


@click.command("demo")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default="escapes-demo"
)
def command(folder: Path) -> None:
    """Do the whole job on fixture products, with no token or key."""
    from escapes.cli.funnel import show_frozen
    from escapes.cli.leaderboard import show_scores
    from escapes.cli.terminal import console
    from escapes.demo.create import create_demo
    from escapes.demo.oxlint import borrow_oxlint
    from escapes.workspace.seal import load_set

    workspace = create_demo(folder)
    arms = list(workspace.config.arms)
    if not shutil.which("oxlint"):
        click.echo(
            f"oxlint is not on PATH, so the demo gets its own from npm, in {folder / '.tools'}.", err=True
        )
        if not borrow_oxlint(workspace.root / ".tools"):
            click.echo("That failed, so the static arm is left out: see `escapes doctor`.", err=True)
            arms.remove("static")
    scores = call_flow("bench", workspace, label="demo", arms=arms)
    frozen = load_set(workspace)
    show_frozen(frozen)
    show_scores(scores)
    console.print(f"\nReport: {workspace.report / 'index.html'}")
    console.print(f"Next, in {folder}: escapes explain '{frozen.entries[0].id}'")
