"""A set of entries, with the account of how it was chosen."""

from escapes.records.base import Instant, Record, Stored
from escapes.records.entry import Candidate, Entry, PinnedProduct


class FunnelStep(Record):
    step: str
    removed: int
    left: int


class SetSummary(Stored):
    name: str
    snapshot: Instant
    until: Instant | None
    fixtures: bool
    min_per_product: int
    max_per_product: int
    products: list[PinnedProduct]
    """Those that have entries in the set."""
    funnel: list[FunnelStep]


class Manifest(Stored):
    hash: str
    """The set's identity: the SHA-256 of `files` as canonical JSON."""
    files: dict[str, str]
    """The SHA-256 of each file."""


class BugSet(Stored):
    summary: SetSummary
    entries: list[Entry]
    candidates: list[Candidate]


class FrozenSet(BugSet):
    hash: str
