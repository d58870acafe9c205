"""An `[arms.NAME]` table of `escapes.toml`."""

from escapes.records.base import Settings


class ArmSettings(Settings):
    command: str | None = None
    """Run by a shell in the checkout, inside the sandbox, with the prompt on standard input."""
    mounts: list[str] = []
    """Folders that the command may read."""
