"""What a caller allows, and what it is told afterwards."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from escapes.errors import EscapesError

Shortage = Literal["money", "time"]


class CapReached(EscapesError):
    """What is left of the cap does not cover the call."""


class TotalCapReached(CapReached):
    """What is left of `total_cap_usd` does not cover one more budget."""


class ProviderFault(EscapesError):
    """The provider gave no usable reply."""


@dataclass(frozen=True)
class TotalCap:
    """Shared by all the budgets that name its ledger."""

    ledger: Path
    cap_usd: float


@dataclass(frozen=True)
class Budget:
    ledger: Path
    """What it already holds counts against the cap."""
    cap_usd: float
    total: TotalCap | None = None
    shrinks: bool = False
    """Makes do with what is left of the total. A scan must not, or its cap would differ from the others'."""


@dataclass(frozen=True)
class LastCall:
    """Has an agent answer before its money or time is gone."""

    time_limit_seconds: float | None = None
    allows_tools: bool = False
    """For an agent that may hand in its answer through a tool."""


@dataclass(frozen=True)
class Spending:
    usd: float = 0
    """All that the ledger holds."""
    inherited_usd: float = 0
    """The part that it held at the start."""
    assumed_usd: float = 0
    """The part that is reservations, for calls whose usage was never reported."""
    lost_usd: float = 0
    """The part that went, since the start, on calls that the provider did not finish."""
    calls: int = 0
    models: tuple[str, ...] = ()
    ran_out: Shortage | None = None
    fault: str = ""
    """What went wrong at the provider's end or ours, unless a later call went well."""
    is_halted: bool = False
    """The fault is one after which nothing more is sent."""
    refusals: tuple[str, ...] = ()
    """Why requests were not forwarded, money aside."""
