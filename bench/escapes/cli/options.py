"""Options that several commands share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


def plain_name(text: str) -> str:
    from escapes.records import names

    return names.plain_name(text)


def dollars(text: str) -> float:
    amount = float(str(text).removeprefix("$"))
    if not math.isfinite(amount) or amount < 0:
        raise ValueError(f"{text} is not an amount of dollars")
    return amount


def in_workspace(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--set`, and passes the current folder's workspace as the first argument."""

    @click.option(
        "--set", "set_name", type=plain_name, metavar="NAME", help="The set, if not the configured one."
    )
    @functools.wraps(command)
    def opened(set_name: str | None, **options: Any) -> None:
        from escapes.workspace.layout import Workspace

        command(Workspace.open(Path.cwd(), set_name), **options)

    return opened


repeat_number = click.IntRange(min=1, max=100)
label = click.option(
    "--label", required=True, type=plain_name, metavar="L", help="The name of a group of runs."
)
arm = click.option("--arm", required=True, type=plain_name, metavar="A", help="The bug finder.")
arms = click.option(
    "--arm", "arms", multiple=True, type=plain_name, metavar="A", help="Only this arm; may be repeated."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON array of objects.")
model_env = click.option(
    "--model-env",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="The dotenv file with model keys and URLs.  [default: model.env in the workspace]",
)
no_execute = click.option(
    "--no-execute",
    "execute",
    flag_value=False,
    default=True,
    help="Judge from history alone, and run no tests.",
)
min_per_product = click.option(
    "--min-per-product",
    type=click.IntRange(min=0),
    metavar="N",
    help="Drop a product with fewer live entries.",
)
max_per_product = click.option(
    "--max-per-product",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep at most this many entries of each.",
)
cap_usd = click.option(
    "--cap-usd", type=dollars, metavar="X", help="The most that one scan of one commit may spend."
)
repeats = click.option(
    "--repeats", type=repeat_number, default=1, metavar="N", help="Scan each commit this many times."
)
clones = click.option(
    "--clones",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    envvar="ESCAPES_CLONES",
    show_envvar=True,
    metavar="DIR",
    help="Local clones of the cases' repositories, each named owner__name, to use in place of GitHub.",
)
