"""What every arm is given, and what it hands back."""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from escapes.arms.change import Change
from escapes.arms.reading.reader import Reading
from escapes.errors import EscapesError
from escapes.gateway.budget import Budget, TotalCap
from escapes.git.repo import Repo
from escapes.records.arm_settings import ArmSettings
from escapes.records.run import Identity, Mode, RunKey, RunStatus, Target
from escapes.sandbox.sandbox import Limits
from escapes.workspace.layout import Workspace

Spends = Literal["never", "maybe", "always"]


class ScanFault(EscapesError):
    """The arm had no fair chance, so the run is neither a miss nor a zero, and is tried again."""


@dataclass(frozen=True)
class Scan:
    """One tree, to be scanned once."""

    workspace: Workspace
    key: RunKey
    target: Target
    unlimited: bool
    """Every finding counts, not only the first ten."""
    cap_usd: float | None
    model_env: Path | None
    model: str | None = None
    """The one that the arm's settings name."""
    total: TotalCap | None = None
    was_killed: bool = False
    """The last attempt was. If this one is too, that is the arm's own doing."""

    @property
    def repo(self) -> Repo:
        return Repo(self.target.clone)

    @property
    def commit(self) -> str:
        """In `repo`."""
        return self.target.tree or self.target.commit

    @property
    def scratch(self) -> Path:
        return self.workspace.cache / "scans"

    @property
    def ledger(self) -> Path:
        return ledger_file(self.workspace, self.key)

    @property
    def budget(self) -> Budget:
        return Budget(self.ledger, self.cap_usd or 0, self.total)

    @cached_property
    def files(self) -> Set[str]:
        return {file.path for file in self.repo.files(self.commit)}

    @cached_property
    def change(self) -> Change | None:
        """What is to be reviewed, in the mode `aimed`."""
        return Change(self.repo, self.repo.commit(self.commit)) if self.key.mode == "aimed" else None

    @property
    def diff(self) -> str:
        return self.change.diff() if self.change else ""


@dataclass(frozen=True)
class Answer:
    status: RunStatus
    reading: Reading = field(default_factory=Reading)
    detail: str = ""
    transcript: str = ""
    environment: Literal["prepared", "bare"] | None = None
    tool_version: str | None = None


class Arm(Protocol):
    @property
    def unlimited(self) -> bool:
        """Every hit counts, not only the first ten."""

    @property
    def spends(self) -> Spends:
        """Whether it calls a model. One that always does is refused without a cap."""

    def identity(self, mode: Mode) -> Identity:
        """All that could change its answers, as it stands now. A label holds one identity."""

    def scan(self, scan: Scan) -> Answer:
        """A failure of the arm's own is a status. Ours is the status `fault`, or an exception."""


def ledger_file(workspace: Workspace, key: RunKey) -> Path:
    """Every attempt at a scan continues it, so that its cap is spent once."""
    return workspace.run(key) / "ledger.jsonl"


def progress_folder(workspace: Workspace, key: RunKey) -> Path:
    """What the ledger has paid for, if the arm can go on from there."""
    return workspace.run(key) / "answers"


def limits_of(settings: ArmSettings) -> Limits:
    return Limits(seconds=settings.time_limit_minutes * 60, memory_mb=settings.memory_mb)


def limits_identity(limits: Limits) -> dict[str, str]:
    return {"time limit": f"{limits.seconds:g} s", "memory": f"{limits.memory_mb} MB"}
