"""What judges and people have said of pairs. Neither belongs to a run, so both outlast any rematching."""

from escapes.records.base import Instant, Stored
from escapes.records.matching import Vote


class Panel(Stored):
    """The judges that a label was last put to. Its scores follow this, and not `escapes.toml`."""

    models: list[str]
    votes: int
    effort: str | None
    shortlist: int


class Ballot(Vote, Stored):
    """One vote on one pair, stored as soon as it is paid for."""

    entry_id: str
    finding_hash: str
    cast_at: Instant


class Ruling(Stored):
    """Whether a person takes a finding and an entry for the same failure. A later ruling wins."""

    entry_id: str
    finding_hash: str
    """Of what the finding says, whatever its arm, label, id or rank."""
    finding_title: str
    same: bool
    by: str
    why: str = ""
    ruled_at: Instant
