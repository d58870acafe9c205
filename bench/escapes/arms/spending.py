"""The most that a command's scans could cost, and the cap on all of them together."""

import uuid
from functools import cache

from escapes.arms.arm import ledger_file
from escapes.arms.registry import load_arm
from escapes.arms.request import Job, RunRequest
from escapes.gateway.budget import TotalCap
from escapes.gateway.ledger import spent
from escapes.workspace.layout import Workspace
from escapes.workspace.runs import load_run


def could_spend(workspace: Workspace, request: RunRequest) -> bool:
    return (
        load_arm(workspace, request).spends != "never"
        and bool(request.cap(workspace))
        and request.models(workspace).has_keys
    )


def total_cap(workspace: Workspace) -> TotalCap | None:
    """A fresh one, for one command."""
    cap = workspace.config.total_cap_usd
    return TotalCap(workspace.sealed / "spending" / f"{uuid.uuid4().hex}.jsonl", cap) if cap else None


def forecast(workspace: Workspace, jobs: list[Job]) -> str:
    """What is left to do, and the most that it could cost."""
    to_do = [job for job in jobs if not (run := load_run(workspace, job.key)) or run.status == "fault"]
    requests = {job.request.arm: job.request for job in to_do}
    is_paid = cache(lambda arm: could_spend(workspace, requests[arm]))
    most = sum(_left(workspace, job) for job in to_do if is_paid(job.request.arm))
    done = f" ({len(jobs) - len(to_do)} already done)" if len(to_do) < len(jobs) else ""
    work = f"{len(to_do)} scan{'' if len(to_do) == 1 else 's'} to run{done}"
    if (total := workspace.config.total_cap_usd) and total < most:
        return (
            f"{work}, for at most {_dollars(total)} (total_cap_usd). Their caps come to {_dollars(most)}, "
            "so some may be left for another command."
        )
    return f"{work}, for at most {_dollars(most)}."


def _left(workspace: Workspace, job: Job) -> float:
    used = 0 if job.request.new_cap else spent(ledger_file(workspace, job.key))
    return max(0, (job.request.cap(workspace) or 0) - used)


def _dollars(amount: float) -> str:
    """A small amount must not look like nothing."""
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:.2f}"
