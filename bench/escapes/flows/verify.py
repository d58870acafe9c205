from pathlib import Path

from prefect import flow

from escapes.flows.tasks import for_each
from escapes.records.config import Product
from escapes.verify.stage import verify_product
from escapes.workspace.layout import Workspace


@flow
def verify(
    workspace: str = ".", set_name: str | None = None, execute: bool = True
) -> dict[str, tuple[int, ...]]:
    """Hold each mined issue against the six rules, and run the tests of its fix."""
    opened = Workspace.open(Path(workspace), set_name)
    jobs = {product.repo: {"product": product, "execute": execute} for product in opened.products()}
    return dict(zip(jobs, for_each(opened, "verify", _count_verified, jobs), strict=True))


def _count_verified(workspace: Workspace, product: Product, execute: bool) -> tuple[int, ...]:
    """Closed issues, entries, live entries and executable entries."""
    found = verify_product(workspace, product, execute=execute)
    live = sum(entry.snapshot.live is True for entry in found.entries)
    return len(found.candidates), len(found.entries), live, sum(entry.executable for entry in found.entries)
