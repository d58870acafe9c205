"""Ledgers and total caps between threads and processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from escapes.errors import InputError
from escapes.gateway.account import open_account
from escapes.gateway.budget import Budget, CapReached, TotalCap, TotalCapReached
from escapes.gateway.client import connect
from escapes.gateway.ledger import Balance, open_ledger, spent
from support.gateway import models_at
from support.model_server import Reply

SPENDER = """
import sys
from decimal import Decimal
from pathlib import Path
from escapes.gateway.ledger import open_ledger

with open_ledger(Path(sys.argv[1])) as ledger:
    print(ledger.reserve(Decimal(1), Decimal(10)), flush=True)
    input()
    while call := ledger.reserve(Decimal("0.1"), Decimal(10)):
        ledger.settle(call, Decimal("0.05"))
        print(call)
"""


def spender(path):
    process = subprocess.Popen(
        [sys.executable, "-c", SPENDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline()
    return process


def test_processes_share_one_cap(tmp_path):
    processes = [spender(tmp_path / "ledger") for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        calls = sum(pool.map(lambda process: len(process.communicate(b"\n")[0].split()), processes))
    assert calls == 139
    assert spent(tmp_path / "ledger") == 9.95


def test_what_a_killed_process_held_is_spent_and_nobody_waits_for_it(tmp_path):
    with spender(tmp_path / "ledger") as process, open_ledger(tmp_path / "ledger") as ledger:
        assert ledger.balance() == Balance(spent=0, held=1)
        process.kill()
        process.wait()
        assert ledger.balance() == Balance(spent=1, held=0)


def test_a_damaged_ledger_is_never_taken_for_an_empty_one(tmp_path):
    (tmp_path / "ledger").write_text("{}\n")
    with pytest.raises(InputError, match="line 1 is damaged"):
        spent(tmp_path / "ledger")


def test_budgets_in_parallel_get_their_whole_cap_or_do_not_start(server, tmp_path):
    server.script = [Reply(output_tokens=4000)]
    total, model = TotalCap(tmp_path / "total", 0.35), models_at(server).get("local")

    def scan(number):
        try:
            with connect(Budget(tmp_path / f"{number}", 0.1, total), model) as client:
                with pytest.raises(CapReached):
                    while True:
                        client.ask("?", {})
                return client.spending.usd
        except TotalCapReached:
            return 0

    with ThreadPoolExecutor(5) as pool:
        costs = sorted(pool.map(scan, range(5)))
    assert costs == pytest.approx([0, 0, 0.1, 0.1, 0.1], abs=0.003)
    assert spent(total.ledger) == server.bill


def test_what_one_budget_leaves_goes_back_to_the_total(tmp_path):
    total = TotalCap(tmp_path / "total", 10)
    with open_account(Budget(tmp_path / "first", 10, total)) as account:
        account.ledger.reserve(Decimal(3), account.cap)
    with (
        pytest.raises(TotalCapReached, match=r"\$7.00 is left"),
        open_account(Budget(tmp_path / "b", 8, total)),
    ):
        pass
    with open_account(Budget(tmp_path / "judge", 8, total, shrinks=True)) as account:
        assert account.cap == 7
    with open_account(Budget(tmp_path / "first", 10, total)) as account:
        assert (account.cap, account.inherited) == (10, 3)
