"""Decides what is sent for a request: itself with a lower limit, a last call, or nothing."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from escapes.gateway.apis.dialect import Json
from escapes.gateway.budget import LastCall, Shortage
from escapes.gateway.call import Call, Size, Sizes
from escapes.gateway.pricing import AMPLE_TOKENS, Quote
from escapes.gateway.transcript import transcript

ANSWER_NOW = (
    "Your budget is used up, and this is your last turn. Do no more work, and think only briefly. "
    "Give your final answer now, in the form that the task asks for, with all that you have found so far."
)
_BY_TOOL = "If that takes a tool, call it now, and call no other."
_LAST_SHARE_OF_TIME = 0.2
_MOST_SECONDS_FOR_ANSWER = 300


@dataclass(frozen=True)
class Plan:
    quote: Quote
    limit: int
    last: Shortage | None = None
    """Why this is a last call, if it is."""

    @property
    def usd(self) -> Decimal:
        return self.quote.worst(self.limit)


class Planner:
    def __init__(
        self, cap: Decimal, last_call: LastCall | None, count: Callable[[Call], Awaitable[int | None]]
    ) -> None:
        self.sizes = Sizes()
        self._cap, self._last_call, self._count = cap, last_call, count
        seconds = last_call.time_limit_seconds if last_call else None
        margin = min((seconds or 0) * _LAST_SHARE_OF_TIME, _MOST_SECONDS_FOR_ANSWER)
        self._deadline = time.monotonic() + seconds - margin if seconds else float("inf")
        self._kept_for_answer = Decimal(0)

    async def plan(self, call: Call, left: Decimal) -> Plan | None:
        """As if no other call were under way. None if nothing of use can be afforded."""
        quote = Quote(call, self.sizes.bound(call), self._cap)
        if self.limit(quote, left) < min(quote.wanted, AMPLE_TOKENS):
            quote = await self._counted(quote)
        limit = self.limit(quote, left)
        if not self._is_agents(call):
            return Plan(quote, limit) if limit >= quote.least_tokens else None
        if not call.is_subagents:
            self._kept_for_answer = quote.last_answer
        late = time.monotonic() >= self._deadline
        if limit >= quote.answer_tokens and not late:
            return Plan(quote, limit)
        money = self._share(call, left)
        why: Shortage = "time" if late else "money"
        if call.is_compaction:  # whose reply only the agent sees, so it needs another call to answer
            return await self._last(quote, max(money - quote.short_answer, money / 2), why)
        if limit >= quote.least_tokens and not late:
            return Plan(quote, limit)
        return await self._last(quote, money, why)

    def limit(self, quote: Quote, left: Decimal) -> int:
        """For a call that is not the last."""
        money = self._share(quote.call, left)
        return quote.working_limit(money) if self._is_agents(quote.call) else quote.limit(money)

    async def _last(self, quote: Quote, money: Decimal, why: Shortage) -> Plan | None:
        call, dialect = quote.call, quote.call.dialect
        by_tool = bool(self._last_call and self._last_call.allows_tools)
        order = f"{ANSWER_NOW} {_BY_TOOL}" if by_tool else ANSWER_NOW
        told = dialect.told(call.body, order)
        if call.tools and not by_tool:
            told |= {"tool_choice": dialect.no_tool}
        whole = Quote(replace(call, body=told), Size(quote.size.tokens + len(order) + 100), self._cap)
        if whole.limit(money) >= whole.answer_tokens // 2:
            return Plan(whole, whole.limit(money), why)
        if by_tool and (plan := await self._shortened(quote, call.body, order, money, why)):
            return plan
        return await self._shortened(quote, dialect.stripped(call.body), ANSWER_NOW, money, why)

    async def _shortened(
        self, quote: Quote, body: Json, order: str, money: Decimal, why: Shortage
    ) -> Plan | None:
        """A new conversation, since providers refuse one whose earlier turns were edited."""
        call, dialect = quote.call, quote.call.dialect

        def restarted(text: str) -> Quote:
            shorter = replace(call, body=dialect.restarted(body, f"{text}\n\n{order}"))
            return Quote(shorter, Sizes().bound(shorter), self._cap)

        room = quote.input_tokens(money) - restarted("").size.tokens
        for bytes_per_token in (3, 2, 1) if room > 0 else ():
            short = await self._counted(
                restarted(transcript(call.body[dialect.turns], room * bytes_per_token))
            )
            if short.limit(money) >= (short.least_tokens if bytes_per_token == 1 else short.answer_tokens):
                return Plan(short, short.limit(money), why)
        return None

    async def _counted(self, quote: Quote) -> Quote:
        counted = await self._count(quote.call)
        if counted is None:
            return quote
        # Providers call their count an estimate.
        tokens = min(quote.size.tokens, counted + counted // 50 + 100)
        return replace(quote, size=Size(tokens, min(quote.size.cached, tokens)))

    def _is_agents(self, call: Call) -> bool:
        return self._last_call is not None and (bool(call.tools) or call.is_compaction)

    def _share(self, call: Call, left: Decimal) -> Decimal:
        return left - self._kept_for_answer if call.is_subagents else left
