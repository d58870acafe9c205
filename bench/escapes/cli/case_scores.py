"""A label's scores on labelled cases, in the terminal. Fixtures and real repositories are never added up."""

from itertools import groupby

from escapes.cli.terminal import console, plain, table
from escapes.records.case_results import CaseBlock
from escapes.report.words import cases

_COLUMNS = [
    "arm",
    "repeat",
    "precision",
    "recall",
    "clean share",
    "unjudged",
    "caught",
    "false alarms",
    "clean",
]


def show_case_scores(blocks: list[CaseBlock]) -> None:
    for _, group in groupby(blocks, key=lambda block: block.kind):
        of_kind = list(group)
        console.print()
        rows = [row for block in of_kind for row in cases.rows(block)]
        console.print(table([*_COLUMNS, "cost"], rows, title=cases.title(of_kind[0]), text_columns=2))
        for block in of_kind:
            for note in cases.notes(block):
                console.print(plain(f"{block.arm}: {note}"))
