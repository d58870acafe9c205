from prefect import flow

from escapes.flows.assemble import assemble
from escapes.flows.freeze import freeze
from escapes.flows.mine import mine
from escapes.flows.verify import verify
from escapes.records.sealed_set import FrozenSet


@flow
def build(
    workspace: str = ".",
    set_name: str | None = None,
    execute: bool = True,
    min_per_product: int | None = None,
    max_per_product: int | None = None,
) -> FrozenSet:
    """Mine, verify, assemble and freeze."""
    mine(workspace, set_name)
    verify(workspace, set_name, execute)
    assemble(workspace, set_name, min_per_product, max_per_product)
    return freeze(workspace, set_name)
