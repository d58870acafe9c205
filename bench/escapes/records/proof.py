"""What running a fix's own tests showed."""

from escapes.records.base import Record


class Proof(Record):
    """It is sealed with the set, so it holds no time, duration or path of the machine."""

    summary: str
    fail_to_pass: list[str] = []
    pass_to_pass: list[str] = []
    python: str | None = None
    """The Python version that the bug needs, where that is not the one of the commit's date."""
    shows_the_bug: bool = False
    """Some test ran before the fix and failed there, and not just for lack of a name that the fix adds."""
    logs: str | None = None
    """The folder with each run's output, inside the cache."""
