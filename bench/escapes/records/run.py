"""One scan of one commit. It does not depend on a set, so it can be scored against any later one."""

from pathlib import Path
from typing import Literal

from escapes.records.base import Instant, Record, Stored

Mode = Literal["snapshot", "pre-fix", "fixed", "aimed", "case"]
# Only `fault`, which is ours or the provider's, leaves a label incomplete. The rest are the arm's result.
RunStatus = Literal["finished", "capped", "timed-out", "crashed", "bad-answer", "fault"]
# By hash (`prompt`, `arm`, `model`, `caps`), its named parts: a short value, or a digest of a long one.
Identity = dict[str, dict[str, str]]


class Target(Record):
    """What is scanned, whichever arm scans it."""

    product: str
    mode: Mode
    commit: str
    clone: Path
    """The git directory that holds the files."""
    tree: str | None = None
    """Their commit there, if `commit` only names the run."""
    direction: str = "A"
    setup: str | None = None
    """Replaces the detected way to install dependencies."""
    fields: dict[str, str] = {}
    """More for the prompt to fill in: a labelled case's bump and its release notes."""


class RunKey(Record):
    label: str
    arm: str
    product: str
    mode: Mode
    commit: str
    repeat: int
    """From 1."""


class Run(RunKey, Stored):
    status: RunStatus
    detail: str = ""
    source: Literal["run", "imported"]
    started_at: Instant
    finished_at: Instant
    cost_usd: float | None = None
    """Of every attempt under its cap. Null if it is not known."""
    cap_usd: float | None = None
    model: str | None = None
    training_cutoff: Instant | None = None
    tool_version: str | None = None
    unlimited: bool = False
    """Every hit counts, not only the first ten."""
    hits: int = 0
    """How many findings count."""
    findings_hash: str = ""
    """The SHA-256 of the stored findings."""
    hashes: dict[str, str] = {}
    """Of what really ran: `prompt`, `arm`, `model` and `caps`."""
    identity: Identity = {}
    """What each hash is of, so that a change can be named."""
    environment: Literal["prepared", "bare"] | None = None
    """Whether the arm had the product's dependencies. Null for an import, and if it had no use for them."""
    problems: list[str] = []
    """What was left out of the arm's answer, or could not be understood."""
