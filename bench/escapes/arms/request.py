"""What a command asks of an arm, and each scan that comes of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from escapes.records.names import PlainName
from escapes.records.run import Mode, RunKey, Target
from escapes.workspace.layout import Workspace

if TYPE_CHECKING:
    from escapes.gateway.models import Models


class RunRequest(BaseModel, frozen=True, extra="forbid"):
    arm: PlainName
    label: PlainName
    mode: Mode = "snapshot"
    cap_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    new_cap: bool = False
    """A scan that ended in a fault starts over with a whole cap, and not with what it left."""
    repeats: int = Field(default=1, ge=1, le=100)
    products: list[str] = []
    model_env: Path | None = None
    cases: Path | None = None
    """The folder of labelled cases, for the mode `case`."""
    clones: Path | None = None
    """A folder of local clones of the cases' repositories."""

    def cap(self, workspace: Workspace) -> float | None:
        """For one scan of one commit."""
        return workspace.config.cap_usd if self.cap_usd is None else self.cap_usd

    def models(self, workspace: Workspace) -> "Models":
        from escapes.gateway.models import Models  # whose list of prices is slow to load

        return Models.load(workspace, self.model_env)

    def jobs(self, targets: list[Target]) -> list["Job"]:
        """Finished ones too, whose runs `run_scan` returns as they are."""
        return [Job(self, target, repeat) for repeat in range(1, self.repeats + 1) for target in targets]


@dataclass(frozen=True)
class Job:
    request: RunRequest
    target: Target
    repeat: int

    @property
    def key(self) -> RunKey:
        place = self.target.model_dump(include={"product", "mode", "commit"})
        return RunKey(label=self.request.label, arm=self.request.arm, repeat=self.repeat, **place)

    @property
    def name(self) -> str:
        return f"{self.request.arm} on {self.target.product}@{self.target.commit[:10]} #{self.repeat}"
