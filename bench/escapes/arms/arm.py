"""What every arm is given, and what it hands back."""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from escapes.arms.reading.reader import Reading
from escapes.errors import EscapesError
from escapes.git.repo import Repo
from escapes.records.config import Product
from escapes.records.run import Identity, RunKey, RunStatus


class ScanFault(EscapesError):
    """The arm had no fair chance, so the run is neither a miss nor a zero, and is tried again."""


@dataclass(frozen=True)
class Scan:
    """One commit of one product, to be scanned once."""

    key: RunKey
    product: Product
    repo: Repo
    cache: Path

    @property
    def scratch(self) -> Path:
        return self.cache / "scans"

    @cached_property
    def files(self) -> Set[str]:
        return {file.path for file in self.repo.files(self.key.commit)}


@dataclass(frozen=True)
class Answer:
    status: RunStatus
    reading: Reading = field(default_factory=Reading)
    detail: str = ""
    transcript: str = ""
    environment: Literal["prepared", "bare"] | None = None
    cost_usd: float | None = 0
    tool_version: str | None = None


class Arm(Protocol):
    @property
    def unlimited(self) -> bool:
        """Every hit counts, not only the first ten."""

    @property
    def takes_cap(self) -> bool:
        """It could call a model, so the spend cap is a condition of its runs."""

    def identity(self) -> Identity:
        """All that could change its answers, as it stands now. A label holds one identity."""

    def scan(self, scan: Scan) -> Answer:
        """A failure of the arm's own is a status. Ours is the status `fault`, or an exception."""
