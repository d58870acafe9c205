"""What the plain-LLM arm has paid for so far, kept so that a retry of the scan goes on from there."""

from escapes.records.base import Stored


class Portion(Stored):
    """One question, about some of the product's files."""

    pieces: list[str]
    """Each is `path:line`, the place where it starts."""
    answer: str
    truncated: bool
    cost_usd: float
