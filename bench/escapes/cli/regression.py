"""What `regress` found, in the terminal."""

from collections.abc import Iterator

from escapes.cli.terminal import console, plain, table
from escapes.records.regression import Comparison, MetricChange, Regression, Side, Spread, Unit

_COLUMNS = ["metric", "verdict", "baseline (range)", "candidate (range)", "change", "floor"]
_CONCLUSIONS = {"regression": "Regression", "no-regression": "No regression", "no-verdict": "No verdict"}
_VERDICTS = {
    "one-repeat": "none: one repeat",
    "too-few-bugs": "none: too few bugs",
    "too-few-runs": "none: too few runs",
    "within-floor": "same: within the floor",
    "ranges-overlap": "same: ranges overlap",
    "not-significant": "same: could be chance",
}


def show_regression(found: Regression) -> None:
    for comparison in found.comparisons:
        model = f", model {comparison.model}" if comparison.model else ""
        fixtures = " [fixtures]" if comparison.fixtures else ""
        console.print(plain(f"{comparison.arm}{model}, {comparison.mode} mode{fixtures}"), style="bold")
        for line in _account(comparison):
            console.print(plain(line))
        console.print(
            table(_COLUMNS, map(_row, comparison.metrics), text_columns=2) if comparison.metrics else ""
        )
        for each in comparison.metrics:
            if each.margin is not None:
                console.print(_noise(each))
        console.print()
    for line in found.not_compared:
        if line not in found.reasons:
            console.print(plain(f"Not compared: {line}."))
    console.print(_CONCLUSIONS[found.verdict] + (":" if found.reasons else "."), style="bold")
    for reason in found.reasons:
        console.print(plain(f"  {reason}."))


def _account(comparison: Comparison) -> Iterator[str]:
    yield f"Baseline:  {_side(comparison.baseline)}"
    yield f"Candidate: {_side(comparison.candidate)}"
    changes = [
        f"{each.name} ({'; '.join(each.details)})" if each.details else each.name
        for each in comparison.changed
    ]
    if comparison.baseline.imported or comparison.candidate.imported:
        changes.append("perhaps the tool: an import does not say what made it")
    if comparison.baseline.version and comparison.candidate.version:
        yield f"Changed:   {', '.join(changes) or 'no hash, so these are one version'}"
    count = len(comparison.products)
    yield f"Compared:  {count} {'product' if count == 1 else 'products, each weighing the same'}"
    for each in comparison.left_out:
        yield f"Left out:  {each.product}: {each.why}"


def _side(side: Side) -> str:
    repeats = f"{side.repeats} {'repeat' if side.repeats == 1 else 'repeats'}"
    partial = f", and {side.repeats_left_out} left out as partial" if side.repeats_left_out else ""
    return f"{', '.join(side.labels)} on set {side.set_name}, {repeats}{partial}"


def _row(each: MetricChange) -> list[str]:
    change = ("-" if each.change < 0 else "+") + _amount(abs(each.change), each.unit, is_change=True)
    spreads = [_spread(each.before, each.unit), _spread(each.after, each.unit)]
    floor = _amount(each.floor, each.unit, is_change=True)
    return [each.metric, _VERDICTS.get(each.reason, each.verdict.upper()), *spreads, change, floor]


def _noise(each: MetricChange) -> str:
    values = (each.before.deviation, each.after.deviation, each.margin)
    if not any(values):
        return f"{each.metric}: repeats did not vary."
    old, new, margin = (_amount(value or 0, each.unit, is_change=True) for value in values)
    items = f"{each.items} {each.item}{'' if each.items == 1 else 's'}"
    return f"{each.metric}: repeats deviate by {old} and {new}; a paired test on {items} needs {margin}."


def _spread(spread: Spread, unit: Unit) -> str:
    extent = (
        f" ({_amount(spread.min, unit)}-{_amount(spread.max, unit)})" if spread.deviation is not None else ""
    )
    return _amount(spread.mean, unit) + extent


def _amount(value: float, unit: Unit, *, is_change: bool = False) -> str:
    if unit == "share":
        return f"{100 * value:.1f}{' pts' if is_change else '%'}"
    digits = 4 if 0 < value < 0.01 and unit == "usd" else 2
    return f"{'$' if unit == 'usd' else ''}{value:,.{digits}f}"
