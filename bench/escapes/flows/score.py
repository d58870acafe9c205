from pathlib import Path

from prefect import flow

from escapes.records.results import Scores
from escapes.score.stage import score_label
from escapes.workspace.layout import Workspace


@flow(flow_run_name="score {label}")
def score(label: str, workspace: str = ".", set_name: str | None = None) -> Scores:
    """Work out a label's scores, and store them in results.json."""
    return score_label(Workspace.open(Path(workspace), set_name), label)
