"""What the three rungs made of one run's findings, against one set."""

from typing import Literal

from escapes.records.base import Instant, Record, Stored
from escapes.records.run import RunKey

Rung = Literal["ruled", "executed", "judged", "located"]
FindingStatus = Literal["caught", "duplicate", "confirmed", "false-alarm", "unjudged"]
Effect = Literal["flips", "no-difference", "cannot-tell"]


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


class Trial(Record):
    """What running a reproduction decided."""

    result: Literal["fails", "passes", "undecided"]
    """On the scanned commit. It is undecided if it is flaky or was refused, or if the fault is ours."""
    reason: str
    effects: dict[str, Effect] = {}
    """What each entry's fix does to it. Of an entry that is not here, execution cannot tell."""
    mended_by: str | None = None
    """The later commit that makes it pass, repeatably and through the product's behaviour."""


class Observation(Record):
    """What is known of a finding without a judge or a person."""

    rank: int
    finding_id: str
    located: list[str] = []
    """The entries whose fixes changed the place that it points to."""
    trial: Trial | None = None
    evidence: list[Execution] = []

    def effect(self, entry_id: str) -> Effect:
        return self.trial.effects.get(entry_id, "cannot-tell") if self.trial else "cannot-tell"


class Verdict(Observation):
    status: FindingStatus
    reason: str = ""
    confirmed_by: str | None = None
    """The later commit that makes the reproduction pass."""
    matches: list[Match] = []


class Vote(Record):
    judge: str
    same: bool | None
    """Null if the judge gave no verdict."""
    reason: str
    """The judge's own, or why there is no verdict."""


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
    inputs_hash: str = ""
    """Of all that the executed and located rungs depend on, the newest commit of the clone included."""
    judge_hash: str | None = None
    matched_at: Instant
    scored: list[str] = []
    """The entries that the run is scored against."""
    already_fixed: list[str] = []
    """The entries whose fixes the scanned commit has: to report one is a false alarm."""
    verdicts: list[Verdict]
    """A finding with no verdict here is unjudged and matches nothing."""
    located_by_chance: dict[str, float] = {}
    """For each entry, the chance that as many findings placed at random would locate it."""
    judged: list[JudgedPair] = []
    faults: list[str] = []
    """Ours, which kept a reproduction from being tried in full."""
    incomplete: list[str] = []
    """Those faults, and the judge's: all that left something undecided."""
