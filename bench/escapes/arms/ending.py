"""How a scan ended, where that was not the arm's own choice."""

from dataclasses import dataclass

from escapes.arms.arm import Scan
from escapes.arms.reading.reader import Reading
from escapes.gateway.budget import Spending
from escapes.records.run import RunStatus
from escapes.sandbox.sandbox import Outcome

KILLED = "It was killed, perhaps for lack of memory: run it again."

# One cut stream may take nearly this much of a cap, and that alone should not undo a run.
_UNFAIR_LOSS = 0.25


@dataclass(frozen=True)
class Ending:
    status: RunStatus
    detail: str = ""


def cut_short(
    scan: Scan, outcome: Outcome, spending: Spending, reading: Reading | None, *, is_final: bool = False
) -> Ending | None:
    """An arm may swallow a provider's error, so its findings then count only if it was done anyway."""
    has_findings = bool(reading and reading.findings)
    ended_well = outcome.exit_code == 0
    if outcome.killed and not scan.was_killed:
        return Ending("fault", KILLED)
    was_done = has_findings and (is_final or spending.ran_out == "money")
    if spending.is_halted or (spending.fault and not was_done):
        return Ending("fault", f"{spending.fault.rstrip('.')}. Run it again to use what is left of its cap.")
    if spending.refusals and not has_findings and not (ended_well and spending.calls):
        return Ending("fault", f"The gateway refused its request: {spending.refusals[0]}")
    if spending.ran_out == "money" and scan.cap_usd is None:
        return Ending("fault", "It calls a model, so it needs a cap: give --cap-usd, or `cap_usd`.")
    if spending.ran_out == "money":
        return out_of_money(scan, lost_usd=spending.inherited_usd + spending.lost_usd)
    if spending.ran_out or outcome.exceeded == "time":
        return Ending("timed-out", "It reached its time limit.")
    if outcome.exceeded:
        return Ending("crashed", f"It went over its limit on {outcome.exceeded}.")
    return None


def out_of_money(scan: Scan, lost_usd: float) -> Ending:
    """`lost_usd` is the part of its cap that bought it nothing."""
    cap = scan.budget.cap_usd
    if lost_usd <= cap * _UNFAIR_LOSS:
        return Ending("capped", "It reached its spend cap.")
    return Ending(
        "fault",
        f"It ran out of money after interruptions or the provider's failures took ${lost_usd:.2f} of its "
        f"${cap:.2f}. Give `escapes run` --new-cap to pay for a fresh scan.",
    )


def remarks(spending: Spending) -> list[str]:
    """What a reader of the cost or the findings should know."""
    notes = [f"the gateway refused a request: {why}" for why in spending.refusals]
    if spending.fault:
        notes.append(f"the provider failed: {spending.fault}")
    if spending.inherited_usd:
        notes.append(f"${spending.inherited_usd:.4f} of the cost is an earlier attempt's")
    if spending.assumed_usd:
        notes.append(f"${spending.assumed_usd:.4f} of the cost is the worst case of calls that were cut off")
    return notes
