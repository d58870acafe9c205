from pathlib import Path

from prefect import flow

from escapes.database.build import refresh
from escapes.flows.artifacts import publish_funnel
from escapes.records.sealed_set import FrozenSet
from escapes.sets.freeze import freeze as freeze_set
from escapes.workspace.layout import Workspace


@flow
def freeze(workspace: str = ".", set_name: str | None = None) -> FrozenSet:
    """Seal the assembled set under its name, for good."""
    opened = Workspace.open(Path(workspace), set_name)
    frozen = freeze_set(opened)
    refresh(opened)
    publish_funnel(frozen.summary)
    return frozen
