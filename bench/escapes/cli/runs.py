"""Printing what an arm did."""

from escapes.cli.terminal import console, plain, table
from escapes.records.run import Run
from escapes.report.words.figures import dollars


def show_runs(runs: list[Run]) -> None:
    rows = [(run.product, run.commit[:10], run.status, run.repeat, run.hits, _cost(run)) for run in runs]
    console.print(table(["Product", "Commit", "Status", "Repeat", "Findings", "Cost"], rows, text_columns=3))
    for run in runs:
        for remark in filter(None, [run.detail, *run.problems]):
            console.print(plain(f"{run.product}: {remark}"))


def _cost(run: Run) -> str:
    return "unknown" if run.cost_usd is None else dollars(run.cost_usd)
