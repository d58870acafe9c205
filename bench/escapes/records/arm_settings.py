"""An `[arms.NAME]` table of `escapes.toml`."""

from pydantic import Field

from escapes.records.base import Settings


class ArmSettings(Settings):
    command: str | None = Field(default=None, pattern=r"\S")
    """Run by a shell in the checkout, inside the sandbox, with the prompt on standard input."""
    mounts: list[str] = []
    """Folders or files that the command may read."""
    prompt: str | None = None
    """A template file that replaces the built-in prompt."""
    all_findings: bool = False
    """Every hit counts, as for static rules, and not only the first ten."""
    time_limit_minutes: float = Field(default=60, gt=0, le=7 * 24 * 60)
    """For one scan of one commit."""
    memory_mb: int = Field(default=8192, ge=64)
