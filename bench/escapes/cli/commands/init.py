from pathlib import Path

import click


@click.command("init")
@click.argument("repos", metavar="OWNER/NAME...", nargs=-1, required=True)
@click.option("--snapshot", required=True, metavar="DATE", help="The day on which the arms see the code.")
@click.option("--clone", metavar="DIR", help="For one product: a local git directory, or a git URL.")
@click.option("--tracker", metavar="DIR", help="For one product: an offline dump, in place of GitHub's API.")
def command(repos: tuple[str, ...], snapshot: str, clone: str | None, tracker: str | None) -> None:
    """Write escapes.toml in this folder."""
    from escapes.workspace.create import create_workspace

    create_workspace(Path.cwd(), repos, snapshot, clone=clone, tracker=tracker)
    click.echo("Wrote escapes.toml. Next: escapes bench --label first")
