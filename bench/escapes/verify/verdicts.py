"""What the rules make of an issue."""

from dataclasses import dataclass

from escapes.records.tracker import Issue
from escapes.verify.choice import Choice
from escapes.verify.evidence import Evidence
from escapes.verify.rejection import Rejection


@dataclass(frozen=True)
class Claim:
    """It has passed the first three rules, which the tracker decides."""

    issue: Issue
    words: str
    why_a_bug: str
    choice: Choice


@dataclass(frozen=True)
class Accepted(Claim):
    evidence: Evidence


@dataclass(frozen=True)
class Rejected:
    issue: Issue
    rejection: Rejection
    choice: Choice | None
