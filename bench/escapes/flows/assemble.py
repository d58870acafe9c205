from pathlib import Path

from prefect import flow

from escapes.flows.artifacts import publish_funnel
from escapes.records.sealed_set import SetSummary
from escapes.sets.assemble import assemble as assemble_set
from escapes.workspace.layout import Workspace


@flow
def assemble(
    workspace: str = ".",
    set_name: str | None = None,
    min_per_product: int | None = None,
    max_per_product: int | None = None,
) -> SetSummary:
    """Apply the caps to the verified entries."""
    opened = Workspace.open(Path(workspace), set_name)
    bugs = assemble_set(opened, min_per_product=min_per_product, max_per_product=max_per_product)
    publish_funnel(bugs.summary)
    return bugs.summary
