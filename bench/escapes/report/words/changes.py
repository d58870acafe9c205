"""How two versions differ."""

from collections.abc import Iterator

from escapes.records.regression import Comparison, MetricChange, Side, Spread, Unit

COLUMNS = ["metric", "verdict", "baseline (range)", "candidate (range)", "change", "floor"]


_VERDICTS = {
    "one-repeat": "none: one repeat",
    "too-few-bugs": "none: too few bugs",
    "too-few-runs": "none: too few runs",
    "within-floor": "same: within the floor",
    "ranges-overlap": "same: ranges overlap",
    "not-significant": "same: could be chance",
}


def account(comparison: Comparison) -> Iterator[tuple[str, str]]:
    yield "Baseline", f"{_side(comparison.baseline)}"
    yield "Candidate", f"{_side(comparison.candidate)}"
    changes = [
        f"{each.name} ({'; '.join(each.details)})" if each.details else each.name
        for each in comparison.changed
    ]
    if comparison.baseline.imported or comparison.candidate.imported:
        changes.append("perhaps the tool: an import does not say what made it")
    if comparison.baseline.version and comparison.candidate.version:
        yield "Changed", f"{', '.join(changes) or 'no hash, so these are one version'}"
    count = len(comparison.products)
    if count or not comparison.metrics:  # A public report has no names to count.
        yield "Compared", f"{count} {'product' if count == 1 else 'products, each weighing the same'}"
    for each in comparison.left_out:
        yield "Left out", f"{each.product}: {each.why}"


def _side(side: Side) -> str:
    repeats = f"{side.repeats} {'repeat' if side.repeats == 1 else 'repeats'}"
    partial = f", and {side.repeats_left_out} left out as partial" if side.repeats_left_out else ""
    return f"{', '.join(side.labels)} on set {side.set_name}, {repeats}{partial}"


def row(each: MetricChange) -> list[str]:
    change = signed(each.change, each.unit)
    spreads = [spread(each.before, each.unit), spread(each.after, each.unit)]
    floor = _amount(each.floor, each.unit, is_change=True)
    return [each.metric, _VERDICTS.get(each.reason, each.verdict.upper()), *spreads, change, floor]


def noise(each: MetricChange) -> str:
    values = (each.before.deviation, each.after.deviation, each.margin)
    if not any(values):
        return f"{each.metric}: repeats did not vary."
    old, new, margin = (_amount(value or 0, each.unit, is_change=True) for value in values)
    items = f"{each.items} {each.item}{'' if each.items == 1 else 's'}"
    return f"{each.metric}: repeats deviate by {old} and {new}; a paired test on {items} needs {margin}."


def spread(values: Spread, unit: Unit) -> str:
    extent = (
        f" ({_amount(values.min, unit)}-{_amount(values.max, unit)})" if values.deviation is not None else ""
    )
    return _amount(values.mean, unit) + extent


def signed(change: float, unit: Unit) -> str:
    return ("-" if change < 0 else "+") + _amount(abs(change), unit, is_change=True)


def _amount(value: float, unit: Unit, *, is_change: bool = False) -> str:
    if unit == "share":
        return f"{100 * value:.1f}{' pts' if is_change else '%'}"
    digits = 4 if 0 < value < 0.01 and unit == "usd" else 2
    return f"{'$' if unit == 'usd' else ''}{value:,.{digits}f}"
