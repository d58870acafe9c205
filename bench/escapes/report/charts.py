"""Each chart as a Plotly figure. A chart with nothing to show is None."""

from collections.abc import Sequence
from html import escape
from typing import Any

from escapes.records.case_results import CaseBlock
from escapes.records.regression import Series
from escapes.records.results import Block, ForwardTrend, Recall
from escapes.records.sealed_set import FunnelStep
from escapes.report.boards import breakdown

Figure = dict[str, Any]

# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#444444"]
_SHARE = {"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero"}
_RECALL = _SHARE | {"title": {"text": "Recall"}}
_ROWS = {"type": "category", "autorange": "reversed", "showgrid": False}
_DAYS = {"type": "date", "tickformat": "%e %b %Y", "nticks": 6}
_UNITS = {
    "share": _SHARE,
    "usd": {"tickprefix": "$", "rangemode": "tozero"},
    "count": {"rangemode": "tozero"},
}


def intervals(blocks: list[Block]) -> Figure | None:
    traces = [_recalls(place, each.arm, [(_text(each.arm), each)], "x") for place, each in enumerate(blocks)]
    return _figure(traces, _RECALL, _ROWS, height=90 + 44 * len(blocks), showlegend=False)


def cost(blocks: list[Block]) -> Figure | None:
    traces = [
        _recalls(place, each.arm, [(each.cost_usd, each)] if each.cost_usd is not None else [], "y")
        for place, each in enumerate(blocks)
    ]
    most = max((each.cost_usd or 0 for each in blocks), default=0) or 1
    dollars = {
        "title": {"text": "Cost of one pass over the set"},
        "tickformat": "$,.2f" if most < 10 else "$,.0f",
        "range": [-most / 20, most * 1.1],
    }
    return _figure(traces, dollars, _RECALL)


def first_findings(blocks: list[Block]) -> Figure | None:
    traces = [
        _recalls(place, block.arm, [(each.k, each) for each in block.recall_at_k], "y", bars=False)
        | {"mode": "lines+markers"}
        for place, block in enumerate(blocks)
    ]
    return _figure(traces, {"title": {"text": "Findings read, for each product"}, "dtick": 1}, _RECALL)


def by(blocks: list[Block], dimension: str) -> Figure | None:
    rows = breakdown(blocks, dimension)
    traces = [
        _recalls(place, block.arm, [(_text(value), cells[place]) for value, cells in rows.items()], "x")
        | {"orientation": "h"}
        for place, block in enumerate(blocks)
    ]
    height = 120 + len(rows) * (16 + 14 * len(blocks))
    return _figure(traces, _RECALL, _ROWS, height=height, scattermode="group", scattergap=0.35)


def funnel(steps: list[FunnelStep]) -> Figure | None:
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [_text(step.step.partition(":")[0]) for step in steps],
        "x": [step.left for step in steps],
        "texttemplate": "%{x:,}",
        "hoverinfo": "skip",
        "marker": {"color": _COLOURS[0]},
    }
    return _figure([bars], {"title": {"text": "Left"}}, _ROWS, height=80 + 32 * len(steps), showlegend=False)


def forward_days(blocks: list[Block]) -> Figure | None:
    traces = [
        _recalls(place, block.arm, [(str(each.day), each) for each in block.forward_by_day], "y", bars=False)
        | {"mode": "lines" if len(block.forward_by_day) > 12 else "lines+markers", "line": {"shape": "hv"}}
        for place, block in enumerate(blocks)
    ]
    return _figure(traces, _DAYS | {"title": {"text": "Reported by"}}, _RECALL)


def forward_sets(trends: list[ForwardTrend]) -> Figure | None:
    traces = [
        _recalls(
            place, trend.arm, [(_text(each.set_name.rpartition("@")[2]), each) for each in trend.sets], "y"
        )
        | {"mode": "lines+markers"}
        for place, trend in enumerate(trends)
    ]
    return _figure(traces, {"type": "category", "title": {"text": "Set"}}, _RECALL, scattermode="group")


def cases(blocks: list[CaseBlock]) -> Figure | None:
    traces = []
    for place, each in enumerate(blocks):
        points = [
            ("precision", each.precision, each.precision_low, each.precision_high),
            ("recall", each.recall, each.recall_low, each.recall_high),
            ("clean share", each.clean_share, each.clean_low, each.clean_high),
        ]
        traces.append(_dots(place, each.arm, points, "x", bars=True) | {"orientation": "h"})
    height = 170 + 42 * len(blocks)
    return _figure(traces, _SHARE | {"range": [0, 1.02]}, _ROWS, height=height, scattermode="group")


def versions(series: Series, metric: str) -> Figure | None:
    """The mean of each version, oldest first, over a dot for each of its repeats."""
    measured = [
        (f"{number}", measure)
        for number, version in enumerate(series.versions, 1)
        for measure in version.measures
        if measure.metric == metric
    ]
    means = _dots(0, "mean", [(name, each.mean, None, None) for name, each in measured], "y", bars=False)
    repeats = [(name, value, None, None) for name, each in measured for value in each.by_repeat]
    dots = _dots(0, "repeat", repeats, "y", bars=False) | {"marker": {"color": "#8a94a0", "size": 6}}
    axis = _UNITS[measured[0][1].unit] if measured else {}
    across = {"type": "category", "title": {"text": "Version"}}
    return _figure([dots, means | {"mode": "lines+markers"}], across, axis, height=240)


def _text(label: str) -> str:
    """Plotly reads some HTML in any label."""
    return escape(label, quote=False)


def _recalls(
    place: int, name: str, points: Sequence[tuple[object, Recall | None]], axis: str, *, bars: bool = True
) -> Figure:
    return _dots(place, name, [(at, it.recall, it.low, it.high) for at, it in points if it], axis, bars=bars)


def _dots(
    place: int,
    name: str,
    points: Sequence[tuple[object, float | None, float | None, float | None]],
    axis: str,
    *,
    bars: bool,
) -> Figure:
    """Each point is a position, then a value along `axis` with its interval. An unknown value is left out."""
    known = [(at, value, low, high) for at, value, low, high in points if value is not None]
    error = {
        "visible": bars,
        "array": [0 if high is None else high - value for _, value, _, high in known],
        "arrayminus": [0 if low is None else value - low for _, value, low, _ in known],
        "thickness": 1.5,
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "name": _text(name),
        "marker": {"color": _COLOURS[place % len(_COLOURS)], "size": 9},
        "cliponaxis": False,
        axis: [value for _, value, _, _ in known],
        "y" if axis == "x" else "x": [at for at, _, _, _ in known],
        f"error_{axis}": error,
    }


def _figure(
    traces: list[Figure], x: Figure, y: Figure, *, height: int = 320, **layout: object
) -> Figure | None:
    if not (shown := [trace for trace in traces if trace["x"]]):
        return None
    axis: Figure = {"automargin": True, "fixedrange": True, "ticklabelstandoff": 8}
    axis |= {"gridcolor": "#e8ebef", "zerolinecolor": "#c5cbd3"}
    defaults = {
        "height": height,
        "xaxis": axis | x,
        "yaxis": axis | y,
        "margin": {"l": 10, "r": 16, "t": 16, "b": 10},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#39424e"},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.03, "yanchor": "bottom"},
    }
    return {"data": shown, "layout": defaults | layout}
