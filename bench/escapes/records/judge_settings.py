"""The `[judge]` table of `escapes.toml`."""

from typing import Annotated

from pydantic import Field

from escapes.records.base import Settings

_Model = Annotated[str, Field(pattern=r"^\S+$")]


class JudgeSettings(Settings):
    model: _Model
    other_models: list[_Model] = []
    """Further judges, whose votes weigh the same."""
    votes: int = Field(default=1, ge=1, le=15)
    """How often each model is asked about each pair. A catch needs more than half of all votes."""
    effort: str | None = None
    """The provider's own word for how hard a model thinks."""
    time_limit_minutes: float = Field(default=5, gt=0, le=24 * 60)
    """For one vote."""
    max_output_tokens: int = Field(default=4096, ge=256)
    """For one vote, with the model's thinking."""
    shortlist: int = Field(default=10, ge=10)
    """For each bug, the judge sees this many findings by similarity, and as many again by location."""
