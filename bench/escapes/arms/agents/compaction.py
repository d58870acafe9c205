"""Where an agent sums up its context and goes on from the summary."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from escapes.gateway.models import Model

# The cap must always cover the context as a cache miss, so an agent can't spend about this share of it.
_SHARE_OF_CAP = 0.1
# With less, an agent would forget faster than it reads. Claude Code takes no point under 67,000.
_LEAST_TOKENS = 70_000
# Above this, a program's own point may be the earlier one.
_MOST_TOKENS = 400_000
_STEP_TOKENS = 10_000


def compaction_point(model: "Model", cap_usd: float) -> int | None:
    """In tokens. None leaves it to the program."""

    def is_covered(tokens: int) -> bool:
        miss = tokens * model.tariff.rates(tokens).dearest_input(cache_minutes=5)
        return float(miss) <= cap_usd * _SHARE_OF_CAP

    points = range(_LEAST_TOKENS, _MOST_TOKENS + _STEP_TOKENS, _STEP_TOKENS)
    point = max(filter(is_covered, points), default=_LEAST_TOKENS)
    return point if point < _MOST_TOKENS else None
