"""The account of where every closed issue in the window went."""

from collections import Counter

from escapes.records.entry import RULES, Verification
from escapes.records.sealed_set import FunnelStep
from escapes.sets.caps import Caps, count_live


def funnel(verifications: list[Verification], caps: Caps) -> list[FunnelStep]:
    candidates = [candidate for each in verifications for candidate in each.candidates]
    rejected = Counter(candidate.rule for candidate in candidates if not candidate.accepted)
    products = [each.entries for each in verifications]
    removals = {
        "closed issues in the window": 0,
        **{f"rule {rule}: {text}": rejected[rule] for rule, text in RULES.items()},
        "issues that share a fix": len(candidates) - rejected.total() - sum(map(len, products)),
        "min_per_product": sum(len(entries) for entries in products if caps.drops(entries)),
        "max_per_product": sum(
            len(entries) - len(caps.keep(entries)) for entries in products if not caps.drops(entries)
        ),
    }
    steps, left = [], len(candidates)
    for step, removed in removals.items():
        left -= removed
        steps.append(FunnelStep(step=step, removed=removed, left=left))
    return steps


def why_empty(verifications: list[Verification], caps: Caps) -> str:
    """What removed everything, and what to change."""
    if not any(each.candidates for each in verifications):
        return "no issue was reported and closed in the window. Choose an earlier `snapshot`."
    if any(each.entries for each in verifications):
        best = max(verifications, key=lambda each: (count_live(each.entries), len(each.entries)))
        most = count_live(best.entries)
        lower = f"set min_per_product = {most}" if most else "set min_per_product = 0 for the pre-fix mode"
        return (
            f"every product has fewer than {caps.min_per_product} live entries; the most is {most}, in "
            f"{best.product.repo}. Choose an earlier `snapshot`, or {lower} in escapes.toml."
        )
    first, *steps = funnel(verifications, caps)
    removals = "; ".join(f"{step.removed} by {step.step}" for step in steps if step.removed)
    remedy = "Choose an earlier `snapshot` or other products"
    if any(candidate.rule == 1 for each in verifications for candidate in each.candidates):
        remedy += ', or set reporters = "anyone" on a private repository'
    return (
        f"the six rules rejected all {first.left} closed issues ({removals}). "
        f"{remedy}. `escapes explain owner/name#N` gives the reason for each."
    )
