import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from escapes.arms.arm import ScanFault
from escapes.arms.spending import forecast, total_cap
from escapes.arms.stage import run_scan
from escapes.errors import InputError
from escapes.gateway.budget import TotalCapReached
from escapes.workspace.runs import load_runs
from support.model_server import Reply
from support.prefect_server import wait_for
from support.scans import Scans, asks, writes

TEN_CENTS = Reply("Hello", output_tokens=20_000)
RUN_ONE_SCAN = """
import pickle, sys
from escapes.arms.stage import run_scan
run_scan(*pickle.load(sys.stdin.buffer))
"""


@pytest.fixture
def scans(tmp_path, server):
    made = Scans(tmp_path, {"tool.py": "print(1)\n"})
    server.write_env(made.root / "model.env")
    server.start_again([TEN_CENTS])
    return made


def test_a_command_arm_is_held_to_its_cap_keeps_its_findings_and_is_never_paid_for_again(scans, server):
    scans.configure(command=f"{writes(2)}; {asks(100)}", cap_usd=0.25)
    assert forecast(scans.workspace, scans.jobs(repeats=3)) == "3 scans to run, for at most $0.75."
    [run] = scans.run()
    assert (run.status, run.hits, run.cap_usd) == ("capped", 2, 0.25)
    assert 0.2 < server.bill <= 0.25 and run.cost_usd == pytest.approx(server.bill)
    assert scans.run() == [run] and run.cost_usd == pytest.approx(server.bill)
    assert (
        forecast(scans.workspace, scans.jobs(repeats=2))
        == "1 scan to run (1 already done), for at most $0.25."
    )


def test_with_no_cap_a_command_arm_can_spend_nothing(scans, server):
    scans.configure(command=asks(), cap_usd=None)
    with pytest.raises(ScanFault, match="needs a cap"):
        scans.run()
    scans.configure(command=asks(), cap_usd=None, model="claude-haiku-4-5")
    with pytest.raises(InputError, match="needs a cap"):
        scans.run()
    assert not server.requests


def test_an_arm_that_hides_a_refusal_or_a_failure_behind_an_empty_answer_has_no_result(scans, server):
    scans.configure(command=f"{asks(model='claude-opus-5-6')}; {writes(0)}", model="claude-haiku-4-5")
    with pytest.raises(ScanFault, match=r"refused.*claude-haiku-4-5"):
        scans.run()
    server.start_again([Reply("Overloaded", status=529)])
    scans.configure(command=f"{asks()}; {writes(0)}")
    with pytest.raises(ScanFault, match="Overloaded"):
        scans.run()


def test_findings_from_before_an_outage_count_only_if_the_cap_was_used_up_anyway(scans, server):
    scans.configure(command=f"{writes(1)}; {asks(100)}; true", cap_usd=0.25)
    server.start_again([TEN_CENTS, Reply("Overloaded", status=529)])
    with pytest.raises(ScanFault, match="Overloaded"):
        scans.run()
    scans.configure(command=f"{writes(1)}; {asks(100)}; {asks()}", cap_usd=0.25)
    server.start_again([TEN_CENTS, TEN_CENTS, Reply(status=500)])
    assert [(run.status, run.hits) for run in scans.run(label="second")] == [("capped", 1)]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=500), "took \\$0.10 of its \\$0.25"),
        (Reply(output_tokens=10**5, ignores_limit=True), "No cap"),
    ],
)
def test_findings_do_not_hide_that_the_provider_took_the_cap(scans, server, reply, cause):
    scans.configure(command=f"{writes(1)}; {asks()}; {asks(100)}; true", cap_usd=0.25)
    server.start_again([reply, TEN_CENTS])
    with pytest.raises(ScanFault, match=cause):
        scans.run()


def test_an_arm_that_spends_and_hangs_is_ended_with_its_child_and_its_cost_is_kept(scans, server, clock):
    scans.configure(command=f"trap '' TERM HUP; {asks()}; setsid {clock.sleeper} & sleep 600")
    [run] = clock.run_out(scans.run)
    assert (run.status, run.hits, clock.is_sleeping()) == ("timed-out", 0, False)
    assert run.cost_usd == pytest.approx(server.bill) != 0


def test_a_retry_after_a_kill_gets_what_is_left_and_is_no_result_if_that_runs_out(scans, server):
    scans.configure(command=f"{writes(1)}; {asks(100)}", cap_usd=0.35)
    server.start_again(
        [TEN_CENTS, Reply("Never sent", output_tokens=20_000, until=(held := Event())), TEN_CENTS]
    )
    with subprocess.Popen([sys.executable, "-c", RUN_ONE_SCAN], stdin=subprocess.PIPE) as first:
        pickle.dump((scans.workspace, *scans.jobs()), first.stdin)
        first.stdin.flush()
        wait_for(lambda: len(server.requests) == 2)
        first.kill()
    held.set()
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["fault"]
    assert forecast(scans.workspace, scans.jobs()) == "1 scan to run, for at most $0.15."

    for _ in range(2):
        with pytest.raises(ScanFault, match="--new-cap"):
            scans.run()
    [starved] = load_runs(scans.workspace, "first")
    assert 0.3 < (first_bill := server.bill) <= starved.cost_usd <= 0.35

    assert forecast(scans.workspace, scans.jobs(new_cap=True)) == "1 scan to run, for at most $0.35."
    [run] = scans.run(new_cap=True)
    assert (run.status, run.hits) == ("capped", 1)
    assert 0.3 < run.cost_usd == pytest.approx(server.bill - first_bill)
    assert f"${starved.cost_usd:.4f} more was spent" in run.problems[-1]
    assert scans.run(new_cap=True) == [run]


def test_a_retry_counts_if_it_lost_little(scans, server):
    scans.configure(command=f"{writes(1)}; {asks(100)}", cap_usd=0.5)
    server.start_again([TEN_CENTS, Reply(status=529), TEN_CENTS])
    with pytest.raises(ScanFault):
        scans.run()
    [run] = scans.run()
    assert (run.status, run.cost_usd) == ("capped", pytest.approx(server.bill)) and server.bill <= 0.5
    assert any("an earlier attempt's" in problem for problem in run.problems)


def test_the_total_cap_holds_over_parallel_scans_and_none_gets_less_than_its_own_cap(scans, server):
    scans.configure(command=f"{writes(1)}; {asks(100)}", cap_usd=0.25, config={"total_cap_usd": 0.6})
    jobs, total = scans.jobs(repeats=3), total_cap(scans.workspace)
    assert "at most $0.60 (total_cap_usd). Their caps come to $0.75" in forecast(scans.workspace, jobs)
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(run_scan, scans.workspace, job, total) for job in jobs]
    assert [type(future.exception()) for future in futures if future.exception()] == [TotalCapReached]
    assert sorted(run.status for run in load_runs(scans.workspace, "first")) == ["capped", "capped", "fault"]
    assert 0.45 < server.bill <= 0.6

    total = total_cap(scans.workspace)
    assert len({run_scan(scans.workspace, job, total).cost_usd for job in jobs}) == 1
