"""A budget, opened: its ledger, and its share of the total cap."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal

from escapes.gateway.budget import Budget, TotalCapReached
from escapes.gateway.ledger import Ledger, dollars, open_ledger

# Other processes can't wake us, so whoever waits for their money looks this often.
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Account:
    ledger: Ledger
    cap: Decimal
    inherited: Decimal


@contextmanager
def open_account(budget: Budget) -> Iterator[Account]:
    """The whole of what it may spend is claimed from the total first, so no scan is cut short by another."""
    with open_ledger(budget.ledger) as ledger:
        cap, spent = dollars(budget.cap_usd), ledger.balance().spent
        if budget.total is None or spent >= cap:
            yield Account(ledger, cap, spent)
            return
        with open_ledger(budget.total.ledger) as total:
            claim = _claim(total, dollars(budget.total.cap_usd), cap - spent, budget.shrinks)
            try:
                yield Account(ledger, spent + total.calls[claim].usd, spent)
            finally:
                total.settle(claim, sum((line.usd for line in ledger.written_here()), Decimal(0)))


def _claim(total: Ledger, cap: Decimal, wanted: Decimal, shrinks: bool) -> str:
    while True:
        left = cap - total.balance().spent
        if left <= 0 or (left < wanted and not shrinks):
            raise TotalCapReached(
                f"${max(left, Decimal(0)):.2f} is left of total_cap_usd (${cap:.2f}), and the next piece of "
                f"work may cost ${wanted:.2f}: run the command again to go on, or raise total_cap_usd"
            )
        if claim := total.reserve(min(wanted, left), cap):
            return claim
        time.sleep(POLL_SECONDS)
