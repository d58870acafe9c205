"""What the three rungs made of one run's findings, against one set."""

from typing import Literal

from escapes.records.base import Instant, Record, Stored
from escapes.records.run import RunKey

Rung = Literal["ruled", "executed", "judged", "located"]
FindingStatus = Literal["caught", "duplicate", "confirmed", "false-alarm", "unjudged"]


class Match(Record):
    entry_id: str
    rung: Rung
    """The highest rung that this finding reached for this entry."""
    is_catch: bool
    """True once at most for a finding, and once at most for an entry in a run."""
    reason: str = ""


class Execution(Record):
    """One run of a reproduction, kept as evidence."""

    commit: str
    purpose: str
    command: str
    exit_code: int | None
    """Null if it ran out of time."""
    output: str


class Verdict(Record):
    rank: int
    finding_id: str
    status: FindingStatus
    reason: str = ""
    confirmed_by: str | None = None
    """The later commit that makes the reproduction pass."""
    matches: list[Match] = []
    evidence: list[Execution] = []


class Vote(Record):
    judge: str
    same: bool | None
    """Null if the judge gave no verdict."""
    reason: str


class JudgedPair(Record):
    """The judge's answer on a finding and an entry, beside what is known by other means."""

    rank: int
    entry_id: str
    votes: list[Vote]
    same: bool | None
    """Null if the pair is undecided."""
    executed: bool | None = None
    ruled: bool | None = None


class Matching(RunKey, Stored):
    set_name: str
    set_hash: str
    findings_hash: str
    """If it is not the run's, this record is stale."""
    matcher_hash: str
    judge_hash: str | None = None
    matched_at: Instant
    verdicts: list[Verdict]
    """A finding with no verdict here is unjudged and matches nothing."""
    located_by_chance: dict[str, float] = {}
    """For each entry, the chance that as many findings placed at random would locate it."""
    judged: list[JudgedPair] = []
    incomplete: list[str] = []
    """Faults of ours, or of the judge, that left something undecided."""
