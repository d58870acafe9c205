"""The scores of labelled cases, as `results.json` holds them."""

from typing import Literal

from escapes.records.base import Instant, Record
from escapes.records.cases import Kind, Trap
from escapes.records.run import RunStatus


class CaseTally(Record):
    """One pass over the cases: a repeat, or the mean of the repeats."""

    complete: bool
    precision: float | None
    """Of the reports on labelled units, the share that are breaks. Null if there is none, or with a gap."""
    recall: float | None
    clean_share: float | None
    """Of the negative cases, the share in which the arm finished and reported nothing."""
    caught: float
    false_alarms: float
    unjudged: float
    """Reports on units that have no label. They are in neither precision nor recall."""
    clean: float
    unfinished_runs: int
    """Those that crashed, gave no usable answer or reached a limit."""
    cost_usd: float | None


class CaseRepeat(CaseTally):
    repeat: int


class CaseOutcome(Record):
    name: str
    repeat: int
    bump: str
    negative: bool
    status: RunStatus | None
    gap: str | None
    """Why it can't be scored, if it can't."""
    breaks: int
    near_misses: int
    caught: int
    false_alarms: int
    unjudged: int
    clean: bool | None


class TrapScore(Record):
    trap: Trap
    near_misses: int
    false_alarms: float


class CaseBlock(CaseTally):
    """One arm under one label, on fixtures or on real repositories."""

    label: str
    arm: str
    kind: Kind
    suite_hash: str
    """Of the cases' trees, notes and labels."""
    labelled_by: list[Literal["model", "person"]]
    model: str | None
    cap_usd: float | None
    measured_at: Instant | None
    cases: int
    negative_cases: int
    breaks: int
    near_misses: int
    precision_low: float | None
    """With the five below, the 95% intervals."""
    precision_high: float | None
    recall_low: float | None
    recall_high: float | None
    clean_low: float | None
    clean_high: float | None
    repeats: list[CaseRepeat]
    outcomes: list[CaseOutcome]
    traps: list[TrapScore]
