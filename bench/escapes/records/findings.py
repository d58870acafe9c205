"""What an arm reports."""

from escapes.records.base import Record, Stored


class Reproduction(Record):
    command: str
    """Fails because of the bug, and would pass once it is fixed."""
    files: dict[str, str] = {}
    setup: str | None = None


class Location(Record):
    path: str
    line: int | None = None
    symbol: str | None = None


class Finding(Record):
    id: str
    title: str
    failure: str
    steps: str | list[str] | None = None
    reproduction: Reproduction | None = None
    files: list[str] = []
    location: Location | None = None
    rule: str | None = None
    """The analyser's rule, for a hit that came as SARIF."""
    patch: str | None = None
    """For a labelled case: a change that would mend the site. It is kept, and not scored."""


class FindingsFile(Record):
    findings: list[Finding]
    """Best first."""


class RankedFinding(Finding, Stored):
    """A finding that counts, as it is stored with its run."""

    rank: int
    """From 1, and unique in its run."""
