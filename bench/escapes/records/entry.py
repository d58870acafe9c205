"""What `verify` concludes about each issue."""

from typing import Literal

from pydantic import Field

from escapes.records.base import Instant, Record, Stored
from escapes.records.config import Direction, Reporters
from escapes.records.proof import Proof
from escapes.records.tracker import HowLinked

BugClass = Literal["wrong-result", "broken-flow", "lost-data", "wrong-access", "crash"]
Severity = Literal["high", "medium", "low"]
Rule = Literal[1, 2, 3, 4, 5, 6]

RULES: dict[Rule, str] = {
    1: "a user reported it",
    2: "it is a failure in normal use",
    3: "the maintainers fixed it",
    4: "git bears it out",
    5: "it escaped",
    6: "the product is held out",
}


class Signal(Record):
    reactions: int = 0
    comments: int = 0


class Report(Record):
    number: int
    url: str
    title: str
    created_at: Instant
    author_association: str | None = None
    user_words: str
    """The title and the body as first written, less the template's boilerplate."""
    original_is_lost: bool = False
    """The body is known to have been edited, and its first version is gone."""
    signal: Signal = Field(default_factory=Signal)


class Fix(Record):
    url: str
    title: str = ""
    merged_at: Instant
    how_linked: list[HowLinked]


class Site(Record):
    """Source lines that the fix changed, numbered as they were before it."""

    path: str
    lines: tuple[int, int]
    symbol: str | None = None
    snapshot_path: str | None = None
    """Where the file was at the snapshot, if that was elsewhere."""


class Liveness(Record):
    live: bool | None
    """Whether the fault was in the code at the snapshot commit; null if we can't tell."""
    basis: Literal["executed", "history"]
    why: str = ""


class Correction(Stored):
    """What a person says in place of our guess. It changes only what it sets, and a later one wins."""

    by: str
    why: str
    bug: bool | None = None
    """Whether it is a failure in normal use."""
    classes: list[BugClass] = []
    severity: Severity | None = None
    live: Literal["yes", "no", "unknown"] | None = None
    snapshot: Instant | None = None
    """The snapshot that `live` speaks of. It has no effect on a set with another one."""


class Entry(Stored):
    """A bug that a user reported and the maintainers fixed."""

    id: str
    """`owner/name#issue`."""
    product: str
    direction: Direction
    language: str | None
    issue: Report
    also_reported: list[int] = []
    """Other issues that the same fix closed."""
    fix: Fix
    pre_fix_sha: str
    fix_sha: str
    introduced_sha: str | None = None
    introduced_at: Instant | None = None
    sites: list[Site]
    tests: list[str] = []
    snapshot: Liveness
    classes: list[BugClass] = Field(alias="class")
    """A guess, with the main one first."""
    severity: Severity
    """A guess."""
    executable: bool = False
    """The fix's tests fail before it and pass with it, repeatably."""
    proof: Proof | None = None
    corrections: list[Correction] = []
    """Already applied to the fields above, oldest first."""


class Candidate(Stored):
    """A closed issue in the window, and the verdict of the six rules on it."""

    product: str
    issue: int
    url: str
    title: str
    accepted: bool
    rule: Rule | None = None
    """The first rule that it fails."""
    reason: str
    entry_id: str | None = None
    """The entry that it became or, where issues share a fix, joined."""
    fix_sha: str | None = None
    pre_fix_sha: str | None = None
    live: bool | None = None
    executable: bool = False


class PinnedProduct(Record):
    """A product as it stood at the snapshot."""

    repo: str
    direction: Direction
    reporters: Reporters
    snapshot_sha: str


class Verification(Stored):
    """One product's candidates and entries, before any cap."""

    product: PinnedProduct
    snapshot: Instant
    until: Instant | None
    candidates: list[Candidate]
    entries: list[Entry]
