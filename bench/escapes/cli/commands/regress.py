import math
from typing import TYPE_CHECKING, Any

import click

from escapes.cli import options

if TYPE_CHECKING:
    from escapes.workspace.layout import Workspace

_EXIT_CODES = {"no-regression": 0, "regression": 1, "no-verdict": 3}


def metric(text: str) -> str:
    return text.strip().lower().replace("_", "-")


def floor(text: str) -> tuple[str, float]:
    name, _, amount = text.partition("=")
    try:
        value = float(amount.removesuffix("%")) / (100 if amount.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"{text} is not a floor: write it as recall=5% or false-alarms=1")
    return metric(name), value


@click.command("regress")
@click.option("--baseline", required=True, type=options.plain_name, metavar="L", help="The earlier label.")
@click.option("--candidate", required=True, type=options.plain_name, metavar="L", help="The label on trial.")
@click.option(
    "--fail-on",
    multiple=True,
    metavar="METRIC,...",
    help="The metrics that decide the exit code, such as recall, false-alarms or cost.  [default: all]",
)
@click.option(
    "--floor",
    "floors",
    multiple=True,
    type=floor,
    metavar="METRIC=X",
    help="The change that is too small to matter.  [default: recall=2%, false-alarms=0.5, cost=10%]",
)
@click.option("--arm", "arms", multiple=True, type=options.plain_name, metavar="A", help="Only this arm.")
@click.option("--mode", "modes", multiple=True, metavar="M", help="Only this mode.")
@click.option("--baseline-set", type=options.plain_name, metavar="NAME", help="Another set for the baseline.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.in_workspace
def command(
    workspace: "Workspace",
    fail_on: tuple[str, ...],
    floors: tuple[tuple[str, float], ...],
    as_json: bool,
    **chosen: Any,
) -> None:
    """Say whether the candidate is worse than the baseline, beyond the noise of their repeats.

    Exits 0 for no regression, 1 for a regression, and 3 if no verdict is possible.
    """
    from escapes.cli.regression import show_regression
    from escapes.errors import EscapesError, InputError
    from escapes.match.settle import settle_label
    from escapes.score.regress import Question, regress

    metrics = tuple(metric(name) for names in fail_on for name in names.split(","))
    question = Question(fail_on=metrics, floors=dict(floors), **chosen)
    try:
        for label in (question.baseline, question.candidate):
            settle_label(workspace, label)
        found = regress(workspace, question)
    except (EscapesError, OSError) as error:
        raise InputError(str(error)) from None  # Their usual exit code would read as a regression.
    if as_json:
        click.echo(found.model_dump_json())
    else:
        show_regression(found)
    click.get_current_context().exit(_EXIT_CODES[found.verdict])
