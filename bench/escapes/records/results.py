"""`sealed/results.json`: every published number. A null share is one that a gap leaves open, never a zero."""

from datetime import date
from typing import Literal

from escapes.records.base import Instant, Record, Stored
from escapes.records.case_results import CaseBlock
from escapes.records.config import Direction, Reporters
from escapes.records.entry import BugClass, Severity
from escapes.records.matching import Rung
from escapes.records.regression import Series
from escapes.records.run import Mode
from escapes.records.sealed_set import FunnelStep


class ScoredProduct(Record):
    product: str
    direction: Direction
    reporters: Reporters
    snapshot_sha: str
    entries: int
    live: int


class Bug(Record):
    id: str
    product: str
    language: str | None
    direction: Direction
    classes: list[BugClass]
    severity: Severity
    live: bool | None
    live_basis: Literal["executed", "history"]
    executable: bool
    reported_at: Instant


class ScoredSet(Record):
    name: str
    hash: str
    snapshot: Instant
    until: Instant | None
    fixtures: bool
    """The products are made up."""
    min_per_product: int
    max_per_product: int
    products: list[ScoredProduct]
    funnel: list[FunnelStep]
    bugs: list[Bug]


class Recall(Record):
    bugs: int
    caught: float
    """The mean of the repeats."""
    recall: float | None
    low: float | None
    """With `high`, the 95% interval."""
    high: float | None
    undecided: float
    """Bugs that a gap leaves neither caught nor missed."""


class Breakdown(Recall):
    dimension: Literal["rung", "class", "severity", "language", "direction", "product", "cutoff"]
    value: str


class RecallAtK(Recall):
    k: int


class ForwardDay(Recall):
    """On the forward bugs that had been reported by the end of a day."""

    day: date


class ForwardSet(Recall):
    """On the forward bugs of one set."""

    set_name: str
    until: Instant | None


class ForwardTrend(Record):
    """How the forward recall of one arm's stored findings moves from one set to the next."""

    label: str
    arm: str
    fixtures: bool
    sets: list[ForwardSet]


class NegativeCases(Record):
    """Scans of fixed code, where reporting the fixed bug is a false alarm."""

    cases: int
    clean: float
    clean_share: float | None
    low: float | None
    high: float | None
    flagged: float
    undecided: float


class Tally(Record):
    """One pass over the set: a repeat, or the mean of the repeats."""

    complete: bool
    cost_usd: float | None
    """Null if the cost of any run is not known."""
    hits: float
    duplicates: float
    confirmed: float
    false_alarms: float
    unjudged: float
    located: float
    """Bugs that were pointed at and not caught."""
    located_by_chance: float
    """How many of the uncaught bugs as many findings placed at random would point at."""


class Repeat(Tally):
    repeat: int
    caught: int
    recall: float | None
    clean_share: float | None


class Outcome(Record):
    """A cell of the bugs-by-arms grid, in one repeat."""

    entry_id: str
    repeat: int
    commit: str
    """With the block's key, the entry's product and the repeat, it names the run that holds the evidence."""
    caught: bool | None
    rung: Rung | None
    rank: int | None
    """Of the finding that caught it."""
    located: bool
    clean: bool | None
    before_cutoff: bool | None
    forward: bool
    """The bug was reported after the run had finished."""


class Difference(Record):
    """This arm's recall less another's, bug by bug, with a 95% interval."""

    other_arm: str
    difference: float
    low: float
    high: float
    verdict: Literal["better", "worse", "tie"]


class JudgeAgreement(Record):
    judged_runs: int
    pairs: int
    undecided: int
    split_pairs: int
    """Those on which votes differed."""
    executed_pairs: int
    executed_agreed: int
    ruled_pairs: int
    ruled_agreed: int
    agreement_with_execution: float | None
    agreement_with_rulings: float | None
    disagreement: float | None


class Version(Record):
    part: str
    hash: str
    runs: int


class Gap(Record):
    """Why a scan that the set asks for can't be scored in full."""

    product: str
    commit: str
    repeat: int
    kind: Literal["no-run", "other-commit", "fault", "lost-findings", "not-matched", "stale", "undecided"]
    why: str
    remedy: str


class Block(Recall, Tally):
    """One arm under one label, in one mode, against one set."""

    set_name: str
    mode: Mode
    label: str
    arm: str
    set_hash: str
    fixtures: bool
    source: Literal["run", "imported"]
    """`imported` if any of its runs was."""
    measured_at: Instant | None
    """When its last run ended, or was imported."""
    matched_at: Instant | None
    model: str | None
    tool_version: str | None
    training_cutoff: Instant | None
    cap_usd: float | None
    """The highest cap on a scan; null if any had none."""
    unlimited: bool
    products: int
    runs: int
    stopped_runs: int
    """Those that reached their cap or their time limit."""
    crashed_runs: int
    bare_runs: int
    """Those in which the arm was without the product's dependencies."""
    rank: int | None
    """One more than the number of arms that are shown to be better."""
    tied_with: list[str]
    at_least: float | None
    """With `at_most`, the recall if every undecided bug were a miss, or a catch."""
    at_most: float | None
    effective_bugs: float | None
    usd_per_catch: float | None
    forward: bool
    """Every bug was reported after its product's scans had finished."""
    forward_by_day: list[ForwardDay]
    """The last is the recall on all of its forward bugs. Empty if it has none."""
    breakdowns: list[Breakdown]
    recall_at_k: list[RecallAtK]
    repeats: list[Repeat]
    outcomes: list[Outcome]
    differences: list[Difference]
    negative_cases: NegativeCases | None
    judge_agreement: JudgeAgreement | None
    versions: list[Version]
    gaps: list[Gap]

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.set_name, self.mode, self.label, self.arm


class Scores(Record):
    """One label against one set, with the blocks of each mode in the order of their ranks."""

    label: str
    set: ScoredSet | None
    """Null for a label that has only run on labelled cases."""
    blocks: list[Block]
    cases: list[CaseBlock] = []
    forward_trends: list[ForwardTrend] = []

    @property
    def complete(self) -> bool:
        return all(block.complete for block in self.blocks) and all(block.complete for block in self.cases)


class Results(Stored):
    sets: list[ScoredSet] = []
    blocks: list[Block] = []
    cases: list[CaseBlock] = []
    series: list[Series] = []
    forward_trends: list[ForwardTrend] = []
