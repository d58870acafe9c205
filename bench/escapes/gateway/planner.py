"""Decides what is sent for a request: itself with a lower limit, a last call, or nothing."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from escapes.gateway.budget import LastCall, Shortage
from escapes.gateway.call import Call, Size, Sizes
from escapes.gateway.pricing import Quote
from escapes.gateway.transcript import transcript

ANSWER_NOW = (
    "Your budget is used up, and this is your last turn. Do no more work. "
    "Give your final answer now, in the form that the task asks for, with all that you have found so far."
)
# With this much room for output, a tighter bound or a wait for other calls would gain nothing.
AMPLE_TOKENS = 32_000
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
        self._answer_tool = last_call.answer_tool if last_call else None
        seconds = last_call.time_limit_seconds if last_call else None
        margin = min((seconds or 0) * _LAST_SHARE_OF_TIME, _MOST_SECONDS_FOR_ANSWER)
        self._deadline = time.monotonic() + seconds - margin if seconds else float("inf")
        self._lead_thread: list[object] = []
        self._kept_for_lead = Decimal(0)
        self._was_told = False

    async def plan(self, call: Call, left: Decimal) -> Plan | None:
        """As if no other call were under way. None if nothing of use can be afforded."""
        quote = Quote(call, self.sizes.bound(call), self._cap)
        if self.limit(quote, left) < min(quote.wanted, AMPLE_TOKENS):
            quote = await self._counted(quote)
        if self._is_agent(call) and self._leads(call):
            self._kept_for_lead = quote.last_answer
        limit = self.limit(quote, left)
        late = self._is_agent(call) and time.monotonic() >= self._deadline
        if limit >= quote.least_tokens and not late:
            return Plan(quote, limit)
        if not self._is_agent(call):
            return None
        return await self._last(quote, self._share(call, left), "time" if late else "money")

    def limit(self, quote: Quote, left: Decimal) -> int:
        """For a call that is not the last."""
        money = self._share(quote.call, left)
        return quote.working_limit(money) if self._is_agent(quote.call) else quote.limit(money)

    def answered(self, plan: Plan) -> None:
        if plan.last and plan.quote.call.tools_named(self._answer_tool):
            self._was_told = True

    async def _last(self, quote: Quote, money: Decimal, why: Shortage) -> Plan | None:
        call, dialect = quote.call, quote.call.dialect
        tools = call.tools_named(self._answer_tool)
        instruction = ANSWER_NOW + (f" Hand it in by calling {self._answer_tool}." if tools else "")
        # An agent that was told once and went on is left with no other tool.
        if not (tools and self._was_told):
            told = replace(call, body=dialect.told(call.body, instruction, may_call=bool(tools)))
            size = Size(quote.size.tokens + len(instruction) + 100)
            whole = Quote(told, size, self._cap)
            if whole.limit(money) >= whole.answer_tokens // 2:
                return Plan(whole, whole.limit(money), why)
        frame = replace(call, body=dialect.restarted(call.body, f"\n\n{instruction}", tools))
        room = quote.input_tokens(money) - Sizes().bound(frame).tokens
        for bytes_per_token in (3, 2, 1) if room > 0 else ():
            text = transcript(call.body[dialect.turns], room * bytes_per_token)
            shorter = replace(call, body=dialect.restarted(call.body, f"{text}\n\n{instruction}", tools))
            short = await self._counted(Quote(shorter, Sizes().bound(shorter), self._cap))
            enough = short.least_tokens if bytes_per_token == 1 else short.answer_tokens
            if short.limit(money) >= enough:
                return Plan(short, short.limit(money), why)
        return None

    async def _counted(self, quote: Quote) -> Quote:
        counted = await self._count(quote.call)
        if counted is None:
            return quote
        # Providers call their count an estimate.
        tokens = min(quote.size.tokens, counted + counted // 50 + 100)
        return replace(quote, size=Size(tokens, min(quote.size.cached, tokens)))

    def _is_agent(self, call: Call) -> bool:
        return self._last_call is not None and bool(call.tools)

    def _leads(self, call: Call) -> bool:
        """Whether it is of the conversation that hands in the answer, and not a subagent's."""
        if self._answer_tool:
            return bool(call.tools_named(self._answer_tool))
        thread = call.headers.get("thread-id")
        self._lead_thread = self._lead_thread or [thread]
        return [thread] == self._lead_thread

    def _share(self, call: Call, left: Decimal) -> Decimal:
        may_be_answer = self._leads(call) if call.tools else not self._answer_tool
        return left if may_be_answer else left - self._kept_for_lead
