"""Reserves before a call and settles after it. Every call to a model passes here."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from escapes.gateway.account import POLL_SECONDS, Account
from escapes.gateway.budget import CapReached, Shortage, Spending
from escapes.gateway.call import Call
from escapes.gateway.planner import Plan, Planner
from escapes.gateway.prices import REGIONAL_FACTOR
from escapes.gateway.pricing import AMPLE_TOKENS
from escapes.records.ledger import Usage

_MOST_REFUSALS = 20


@dataclass(frozen=True)
class Ticket:
    id: str
    plan: Plan


class Meter:
    def __init__(self, account: Account, planner: Planner) -> None:
        self._account, self._ledger, self._planner = account, account.ledger, planner
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()
        self._ran_out: Shortage | None = None
        self._failure = self._halt = ""
        self._lost = Decimal(0)
        self._refusals: list[str] = []

    async def reserve(self, call: Call) -> Ticket:
        """Waits its turn while calls under way hold the money that it needs."""
        async with self._queue:
            planned_for, plan = None, None
            while not self._halt:
                self._settled.clear()
                balance = self._ledger.balance()
                left = self._account.cap - balance.spent
                if left != planned_for:
                    planned_for, plan = left, await self._planner.plan(call, left)
                    if self._settled.is_set():
                        continue
                if plan is None:
                    self._ran_out = self._ran_out or "money"
                    raise CapReached(f"The cap of ${self._account.cap:.2f} does not cover another call")
                if ticket := self._try(plan, left, balance.held):
                    return ticket
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._settled.wait()
        raise CapReached(self._halt)

    def _try(self, plan: Plan, left: Decimal, held: Decimal) -> Ticket | None:
        if held and not plan.last:
            limit = min(plan.limit, self._planner.limit(plan.quote, left - held))
            if limit < min(plan.limit, AMPLE_TOKENS):
                return None
            plan = replace(plan, limit=limit)
        most = Usage(input=plan.quote.size.tokens, output=plan.limit)
        note = f"last call, for lack of {plan.last}" if plan.last else ""
        call = self._ledger.reserve(plan.usd, self._account.cap, plan.quote.call.model.name, most, note)
        if call is None:
            return None
        self._ran_out = self._ran_out or plan.last
        return Ticket(call, plan)

    def answered(self, ticket: Ticket, usage: Usage | None) -> Decimal:
        """What the call is charged."""
        plan, call = ticket.plan, ticket.plan.quote.call
        self._failure = ""
        if usage is None:
            self._settle(ticket, None, note="The reply did not report its usage")
            return plan.usd
        cost = call.model.tariff.cost(usage)
        if usage.is_regional and not call.model.tariff.is_users:
            cost *= REGIONAL_FACTOR
            self.halt(
                f"This key's calls are kept to one region, at {REGIONAL_FACTOR} times the listed prices: "
                f'put your own in [prices."{call.model.name}"]'
            )
        self._planner.sizes.learn(call, usage)
        if plan.limit <= usage.output and plan.limit < plan.quote.wanted:
            self._ran_out = self._ran_out or "money"
        if cost > plan.usd:
            self.halt(
                f"{call.model.name} used {usage.input} tokens of input and {usage.output} of output, where "
                f"{plan.quote.size.tokens} and {plan.limit} were the most allowed. No cap can hold with this "
                "upstream, so nothing more is sent to it"
            )
        self._settle(ticket, cost, usage)
        return cost

    def failed(self, ticket: Ticket, why: str, *, billable: bool, providers_fault: bool = True) -> None:
        if providers_fault:
            self._failure = why
            self._lost += ticket.plan.usd * billable
        self._settle(ticket, None if billable else Decimal(0), note=why)

    def refused(self, why: str) -> None:
        if why not in self._refusals and len(self._refusals) < _MOST_REFUSALS:
            self._refusals.append(why)

    def halt(self, why: str) -> None:
        self._halt = self._halt or why

    @property
    def halted(self) -> str:
        return self._halt

    def spending(self) -> Spending:
        calls = list(self._ledger.calls.values())
        return Spending(
            usd=float(sum(line.usd for line in calls)),
            inherited_usd=float(self._account.inherited),
            assumed_usd=float(sum(line.usd for line in calls if line.event != "settled")),
            lost_usd=float(self._lost),
            calls=len(calls),
            models=tuple(sorted({line.model for line in calls})),
            ran_out=self._ran_out,
            fault=self._halt or self._failure,
            is_halted=bool(self._halt),
            refusals=tuple(self._refusals),
        )

    def _settle(
        self, ticket: Ticket, usd: Decimal | None, usage: Usage | None = None, note: str = ""
    ) -> None:
        try:
            self._ledger.settle(ticket.id, usd, usage, note)
        except OSError as error:  # the reservation stands, and the reply that was paid for is still passed on
            self.halt(f"Can't write {self._ledger.path}: {error.strerror}")
        self._settled.set()
