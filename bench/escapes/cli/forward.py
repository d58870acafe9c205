"""Forward recall, in the terminal: on each set that the same findings were scored against."""

from escapes.cli.terminal import console, table
from escapes.records.results import Block, ForwardTrend
from escapes.report.words import figures

_TITLE = "Forward: only the bugs that were reported after the scan had finished"


def show_forward(blocks: list[Block], trends: list[ForwardTrend]) -> None:
    rows = [
        [
            trend.arm,
            each.set_name,
            f"{figures.count(each.caught)}/{each.bugs}",
            "incomplete" if each.recall is None else figures.percent(each.recall),
            figures.interval(each.low, each.high),
        ]
        for block in blocks
        for trend in trends
        if block.forward_by_day and (trend.arm, trend.fixtures) == (block.arm, block.fixtures)
        for each in trend.sets
    ]
    if rows:
        console.print()
        console.print(
            table(["arm", "set", "caught", "recall", "95% interval"], rows, title=_TITLE, text_columns=2)
        )
