"""An `[arms.NAME]` table of `escapes.toml`."""

from datetime import date

from pydantic import Field

from escapes.records.base import Settings


class ArmSettings(Settings):
    command: str | None = Field(default=None, pattern=r"\S")
    """Run by a shell in the checkout, inside the sandbox, with the prompt on standard input."""
    mounts: list[str] = []
    """Folders or files that the command may read."""
    model: str | None = Field(default=None, pattern=r"^\S+$")
    """The model's full name, as its provider knows it."""
    effort: str | None = Field(default=None, pattern=r"^[a-z]+$")
    """How hard the model reasons, in its provider's word: `low`, `medium`, `high`."""
    early_compaction: bool | None = None
    """An agent compacts its context at a point set from the cap, and not at its program's own."""
    training_cutoff: date | None = None
    """Bugs reported before it are flagged, since the model may have read of them."""
    prompt: str | None = None
    """A template file that replaces the built-in prompt."""
    aimed_prompt: str | None = None
    """Likewise, for the mode `aimed`."""
    case_prompt: str | None = None
    """Likewise, for labelled cases."""
    semgrep_rules: list[str] = []
    """Files or folders of rules, which the static arm runs beside its own analysers."""
    all_findings: bool = False
    """Every hit counts, as for static rules, and not only the first ten."""
    time_limit_minutes: float = Field(default=60, gt=0, le=7 * 24 * 60)
    """For one scan of one commit."""
    memory_mb: int = Field(default=8192, ge=64)
