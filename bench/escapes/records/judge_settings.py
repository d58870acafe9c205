"""The `[judge]` table of `escapes.toml`."""

from escapes.records.base import Settings


class JudgeSettings(Settings):
    model: str
