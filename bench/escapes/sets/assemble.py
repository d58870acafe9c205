"""Gathers every product's verified entries into one set, under the caps."""

from escapes.errors import EmptySet, InputError
from escapes.records.config import Product
from escapes.records.entry import Candidate, Verification
from escapes.records.sealed_set import BugSet, SetSummary
from escapes.sets.caps import Caps
from escapes.sets.funnel import funnel, why_empty
from escapes.workspace.development import development_products
from escapes.workspace.files import read_record, write_record
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.locks import locked


def assemble(
    workspace: Workspace, *, min_per_product: int | None = None, max_per_product: int | None = None
) -> BugSet:
    config = workspace.config
    caps = Caps(
        config.min_per_product if min_per_product is None else min_per_product,
        config.max_per_product if max_per_product is None else max_per_product,
    )
    with locked(workspace.assembled):
        try:
            bugs = gather(workspace, caps)
        except InputError:
            # Otherwise `freeze` would seal an earlier attempt.
            workspace.assembled.unlink(missing_ok=True)
            raise
        write_record(workspace.assembled, bugs)
    return bugs


def gather(workspace: Workspace, caps: Caps) -> BugSet:
    config = workspace.config
    products = sorted(workspace.products(), key=lambda product: product.repo)
    listed = development_products(workspace)
    verifications = [_verification(workspace, product, listed.get(product.repo)) for product in products]
    entries = [entry for each in verifications for entry in caps.keep(each.entries)]
    if not entries:
        raise EmptySet(f"Set {config.name} would be empty: {why_empty(verifications, caps)}")
    present = {entry.product for entry in entries}
    summary = SetSummary(
        name=config.name,
        snapshot=config.snapshot,
        until=config.until,
        fixtures=config.fixtures,
        min_per_product=caps.min_per_product,
        max_per_product=caps.max_per_product,
        products=[each.product for each in verifications if each.product.repo in present],
        funnel=funnel(verifications, caps),
    )
    candidates = [candidate for each in verifications for candidate in _candidates(each, caps)]
    return BugSet(summary=summary, entries=entries, candidates=candidates)


def _verification(workspace: Workspace, product: Product, development_list: str | None) -> Verification:
    path = workspace.verification(product.repo)
    remedy = f"run `escapes build`, or take the product out of {CONFIG_FILE}"
    if not path.exists():
        raise InputError(f"{product.repo} has not been verified for set {workspace.config.name}: {remedy}")
    verification = read_record(path, Verification)
    for key, then, now in (
        ("snapshot", verification.snapshot, workspace.config.snapshot),
        ("until", verification.until, workspace.config.until),
        ("direction", verification.product.direction, product.direction),
        ("reporters", verification.product.reporters, product.reporters),
    ):
        if then != now:
            raise InputError(
                f"{product.repo} was verified when `{key}` was {then or 'not set'}, "
                f"and now it is {now or 'not set'}: {remedy}"
            )
    if development_list and verification.entries:
        raise InputError(f"{product.repo} was put on {development_list} after it was verified: {remedy}")
    return verification


def _candidates(verification: Verification, caps: Caps) -> list[Candidate]:
    """One that a cap removed is still accepted, and its reason names the cap."""
    kept = {entry.id for entry in caps.keep(verification.entries)}
    capped = {"reason": caps.reason(verification.entries)}
    return [
        each.model_copy(update=capped) if each.accepted and each.entry_id not in kept else each
        for each in sorted(verification.candidates, key=lambda candidate: candidate.issue)
    ]
