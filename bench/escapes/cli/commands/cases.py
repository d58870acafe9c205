from pathlib import Path

import click

from escapes.cli import options


@click.group("cases")
def command() -> None:
    """Work with labelled cases: dependency bumps, with their breaks and near misses."""


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.clones
@click.option(
    "--no-install",
    "install",
    flag_value=False,
    default=True,
    help="Only hold the labels against their trees: check no notes, and run nothing.",
)
def check(folder: Path, clones: Path | None, install: bool) -> None:
    """Verify the cases in DIR. Exits with 1 if any fails.

    It needs no workspace, but in one it keeps its clones and installations for the next time.
    """
    from escapes.cases.check import check_cases
    from escapes.cases.trees import Trees, workspace_or_scratch
    from escapes.cli.case_checks import show_checks
    from escapes.mine.cloning import clone_product

    with workspace_or_scratch(Path.cwd()) as workspace:
        show_checks(check_cases(folder, Trees(workspace, clone_product, clones), install=install), install)
