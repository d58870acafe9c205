"""What `regress` found, in the terminal."""

from escapes.cli.terminal import console, plain, table
from escapes.records.regression import Regression
from escapes.report.words import changes

_CONCLUSIONS = {"regression": "Regression", "no-regression": "No regression", "no-verdict": "No verdict"}


def show_regression(found: Regression) -> None:
    for comparison in found.comparisons:
        model = f", model {comparison.model}" if comparison.model else ""
        fixtures = " [fixtures]" if comparison.fixtures else ""
        console.print(plain(f"{comparison.arm}{model}, {comparison.mode} mode{fixtures}"), style="bold")
        for name, text in changes.account(comparison):
            console.print(plain(f"{name + ':':<10} {text}"))
        console.print(
            table(changes.COLUMNS, map(changes.row, comparison.metrics), text_columns=2)
            if comparison.metrics
            else ""
        )
        for each in comparison.metrics:
            if each.margin is not None:
                console.print(changes.noise(each))
        console.print()
    for line in found.not_compared:
        if line not in found.reasons:
            console.print(plain(f"Not compared: {line}."))
    console.print(_CONCLUSIONS[found.verdict] + (":" if found.reasons else "."), style="bold")
    for reason in found.reasons:
        console.print(plain(f"  {reason}."))
