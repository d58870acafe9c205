"""A `[prices.MODEL]` table of `escapes.toml`."""

from pydantic import Field

from escapes.records.base import Settings


class Price(Settings):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
