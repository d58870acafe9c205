"""Scores on labelled cases, and what qualifies them."""

from collections.abc import Iterator

from escapes.records.case_results import CaseBlock, CaseTally
from escapes.report.words import figures

_TITLES = {"fixtures": "Labelled cases: fixtures", "real": "Labelled cases: real repositories"}


_GAPS_SHOWN = 5


def rows(block: CaseBlock) -> Iterator[list[object]]:
    if len(block.repeats) > 1:
        yield _row(block, "mean", block)
    for repeat in block.repeats:
        yield _row(block, repeat.repeat, repeat)


def _row(block: CaseBlock, name: object, tally: CaseTally) -> list[object]:
    shares = [tally.precision, tally.recall, tally.clean_share]
    return [
        block.arm,
        name,
        *(figures.percent(share) if tally.complete else "incomplete" for share in shares),
        figures.count(tally.unjudged),
        f"{figures.count(tally.caught)}/{block.breaks}",
        f"{figures.count(tally.false_alarms)}/{block.near_misses}",
        f"{figures.count(tally.clean)}/{block.negative_cases}",
        "unknown" if tally.cost_usd is None else figures.dollars(tally.cost_usd),
    ]


def notes(block: CaseBlock) -> Iterator[str]:
    if block.complete:
        yield (
            f"95% intervals: precision {figures.interval(block.precision_low, block.precision_high)}, "
            f"recall {figures.interval(block.recall_low, block.recall_high)}, "
            f"clean share {figures.interval(block.clean_low, block.clean_high)}."
        )
    conditions = [
        block.model and f"model {block.model}",
        block.cap_usd and f"capped at {figures.dollars(block.cap_usd)} a case",
    ]
    if any(conditions):
        yield f"{'; '.join(str(each) for each in conditions if each)}."
    if block.false_alarms and block.traps:
        falls = (f"{each.trap} {figures.count(each.false_alarms)}/{each.near_misses}" for each in block.traps)
        yield f"false alarms by trap: {', '.join(falls)}."
    if block.unfinished_runs:
        yield (
            f"{block.unfinished_runs} of {len(block.outcomes)} runs crashed, gave no usable answer or "
            "reached a limit. Their breaks still count, and none of them is clean."
        )
    gaps = [outcome for outcome in block.outcomes if outcome.gap]
    for outcome in gaps[:_GAPS_SHOWN]:
        yield f"{outcome.name}, repeat {outcome.repeat}: {outcome.gap}."
    if gaps:
        yield (
            f"incomplete in {len(gaps)} of {len(block.outcomes)} scans. Run `escapes run "
            f"--cases DIR --arm {block.arm} --label {block.label} --repeats {len(block.repeats)}`."
        )


def title(block: CaseBlock) -> str:
    labellers = " and ".join(f"{each}-labelled" for each in block.labelled_by)
    return f"{_TITLES[block.kind]} (cases: {block.cases}, {labellers})"
