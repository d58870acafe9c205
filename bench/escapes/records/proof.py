"""What running a fix's own tests showed."""

from escapes.records.base import Record


class Proof(Record):
    """It is sealed with the set, so it holds no time, duration or path of the machine."""

    summary: str
    fail_to_pass: list[str] = []
    pass_to_pass: list[str] = []
    python: str | None = None
    """The Python version that the bug needs, where that is not the one of the commit's date."""
