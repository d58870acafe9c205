"""What scans have cost, and the most that they still could."""

from escapes.records.run import RunKey
from escapes.workspace.layout import Workspace


def spent_on(workspace: Workspace, key: RunKey) -> float:
    return 0
