"""How much of an answer some money buys, and what must be kept back for the last one."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from escapes.gateway.call import Call, Size

# For a request that sets no limit. Chat servers refuse a limit that is above the model's own.
_USUAL_LIMITS = {"messages": 16_384, "responses": 128_000, "chat": 16_384}
# With this much room for output, a tighter bound or a wait for other calls would gain nothing.
AMPLE_TOKENS = 32_000
# Ten findings with reproductions, and some thought.
_ANSWER_TOKENS = 8000
# A tool's result, which is not known until it is too late to do without it.
_NEXT_RESULT_TOKENS = 4000
_SHORT_TRANSCRIPT_TOKENS = 12_000
_LEAST_TOKENS = 256
_UNLIMITED = 10**9


@dataclass(frozen=True)
class Quote:
    """The prices of one call."""

    call: Call
    size: Size
    cap: Decimal

    @cached_property
    def wanted(self) -> int:
        asked, most = self.call.dialect.output_limit(self.call.body), self.call.model.tariff.max_output_tokens
        return min(asked or most or _USUAL_LIMITS[self.call.dialect.name], most or _UNLIMITED)

    @cached_property
    def answer_tokens(self) -> int:
        """Fewer under a small cap, so that the answer does not crowd out the work."""
        share = _buys(self.cap / 5, self._prices(0)[1])
        return min(self.wanted, max(min(_ANSWER_TOKENS, share), _LEAST_TOKENS))

    @property
    def least_tokens(self) -> int:
        """A reply with less room than this would be paid for and of no use."""
        return min(self.wanted, max(self.answer_tokens // 4, _LEAST_TOKENS))

    def worst(self, output_tokens: int, input_tokens: int | None = None) -> Decimal:
        tokens = self.size.tokens if input_tokens is None else input_tokens
        per_input, per_output = self._prices(tokens)
        return tokens * per_input + output_tokens * per_output

    @cached_property
    def last_answer(self) -> Decimal:
        """The worst case of a last call that follows this one."""
        return self.worst(self.answer_tokens, self.size.tokens + _NEXT_RESULT_TOKENS)

    @cached_property
    def short_answer(self) -> Decimal:
        """Likewise, from a summary or a shortened transcript."""
        return self.worst(self.answer_tokens, min(self.size.tokens, _SHORT_TRANSCRIPT_TOKENS))

    def limit(self, money: Decimal) -> int:
        """The output limit at which the worst case is within `money`. Negative if the input alone is not."""
        return min(self.wanted, _buys(money - self.worst(0), self._prices(self.size.tokens)[1]))

    def working_limit(self, money: Decimal) -> int:
        """If the cache is hit, a last call with the whole conversation still fits; if not, a shorter one."""
        per_input, per_output = self._prices(self.size.tokens)
        saved = self.size.cached * (per_input - self.call.model.tariff.rates(self.size.tokens).cache_read)
        spare = money - (self.worst(0) - saved) - self.last_answer
        # A cut stream is charged at its reservation, and one of those should not take half of the cap.
        at_stake = max(AMPLE_TOKENS, _buys(self.cap / 10, per_output))
        return min(self.limit(money - self.short_answer), _buys(spare, per_output + per_input), at_stake)

    def input_tokens(self, money: Decimal) -> int:
        """How long an input `money` buys beside an answer, which gets at most half of it."""
        per_input, per_output = self._prices(self.size.tokens)
        return _buys(money - min(self.answer_tokens * per_output, money / 2), per_input)

    def _prices(self, input_tokens: int) -> tuple[Decimal, Decimal]:
        rates = self.call.model.tariff.rates(input_tokens)
        return rates.dearest_input(self.call.cache_minutes), rates.output


def _buys(money: Decimal, price: Decimal) -> int:
    if money < 0:
        return -1
    return int(money / price) if price else _UNLIMITED
