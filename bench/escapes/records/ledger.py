"""A line of a ledger. Each call has one from before it was sent, and one more if it was settled."""

from decimal import Decimal
from typing import Literal

from escapes.records.base import Instant, Record, Stored


class Usage(Record):
    """Tokens, as the provider reported them."""

    input: int
    """All of them, the cached ones too."""
    output: int
    cache_read: int = 0
    cache_write: int = 0
    """The hour-long ones too."""
    cache_write_1h: int = 0
    is_regional: bool = False
    """The provider kept the call to one region, at a higher price."""


class LedgerLine(Stored):
    call: str
    """The writer's id, a dot and a number."""
    event: Literal["reserved", "settled", "assumed"]
    """`assumed`: the call ended with no report of its usage, so it is charged at its reservation."""
    at: Instant
    usd: Decimal
    model: str = ""
    usage: Usage | None = None
    """For a reservation, the most that it could be."""
    note: str = ""
