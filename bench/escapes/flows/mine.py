from pathlib import Path

from prefect import flow

from escapes.flows.tasks import for_each
from escapes.mine.stage import mine_product
from escapes.records.config import Product
from escapes.workspace.layout import Workspace


@flow
def mine(workspace: str = ".", set_name: str | None = None) -> dict[str, int]:
    """Read each product's closed issues and the changes that claim to fix them."""
    opened = Workspace.open(Path(workspace), set_name)
    jobs = {product.repo: {"product": product} for product in opened.products()}
    return dict(zip(jobs, for_each(opened, "mine", _count_mined, jobs), strict=True))


def _count_mined(workspace: Workspace, product: Product) -> int:
    return len(mine_product(workspace, product).issues)
