"""How a scan ended, where that was not the arm's own choice."""

from dataclasses import dataclass

from escapes.arms.arm import Scan
from escapes.arms.reading.reader import Reading
from escapes.gateway.budget import Spending
from escapes.records.run import RunStatus
from escapes.sandbox.sandbox import Outcome


@dataclass(frozen=True)
class Ending:
    status: RunStatus
    detail: str = ""


def cut_short(scan: Scan, outcome: Outcome, spending: Spending, reading: Reading | None) -> Ending | None:
    """An empty answer after the provider failed is no result, since an arm may swallow the error."""
    has_findings = bool(reading and reading.findings)
    ended_well = outcome.exit_code == 0
    if spending.fault and not (has_findings and ended_well):
        return Ending("fault", f"{spending.fault.rstrip('.')}. Run it again to use what is left of its cap.")
    if spending.refusals and not has_findings and not (ended_well and spending.calls):
        return Ending("fault", f"The gateway refused its request: {spending.refusals[0]}")
    if spending.ran_out == "money" and scan.cap_usd is None:
        return Ending("fault", "It calls a model, so it needs a cap: give --cap-usd, or `cap_usd`.")
    if spending.ran_out == "money":
        return Ending("capped", "It reached its spend cap.")
    if spending.ran_out or outcome.exceeded == "time":
        return Ending("timed-out", "It reached its time limit.")
    if outcome.exceeded:
        return Ending("crashed", f"It went over its limit on {outcome.exceeded}.")
    return None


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
