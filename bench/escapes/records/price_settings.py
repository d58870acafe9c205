"""A `[prices.MODEL]` table of `escapes.toml`."""

from typing import Annotated, Literal

from pydantic import Field

from escapes.records.base import Settings

# Anthropic Messages, OpenAI Responses and Chat Completions.
Api = Literal["messages", "responses", "chat"]
Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(Settings):
    """Dollars per million tokens."""

    input: Rate
    output: Rate
    cache_read: Rate | None = None
    """By default, the price of input."""
    cache_write: Rate | None = None
    """By default the price of input, or 1.25 times it for a model that is known to charge for writes."""
    cache_write_1h: Rate | None = None
    """By default, twice the price of input. Only Messages has such writes."""
    context_window: int | None = Field(default=None, ge=1)
    """In tokens."""
    max_output_tokens: int | None = Field(default=None, ge=16)
    """The largest output limit that the model accepts."""
    api: Api | None = None
    """How `plain-llm` and the judge call it."""
