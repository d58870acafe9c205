"""What a flow run leaves in Prefect's UI."""

from prefect.artifacts import create_table_artifact

from escapes.records.sealed_set import SetSummary


def publish_funnel(summary: SetSummary) -> None:
    rows = [step.model_dump() for step in summary.funnel]
    create_table_artifact(rows, key="funnel", description=f"The funnel of set {summary.name}")
