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
    from escapes.workspace.seal import load_set

    workspace = create_demo(folder)
    scores = call_flow("bench", workspace, label="demo")
    frozen = load_set(workspace)
    show_frozen(frozen)
    show_scores(scores)
    console.print(f"Next, in {folder}: escapes explain '{frozen.entries[0].id}'")
