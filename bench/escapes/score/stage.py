"""Scoring a label. The views do the sums; this reads them, and publishes what they say."""

from collections import defaultdict
from typing import Any

from escapes.database.query import Database, reading
from escapes.errors import InputError
from escapes.records.results import Block, ScoredSet, Scores
from escapes.score.cases import case_blocks
from escapes.score.history import all_series, forward_trends
from escapes.score.results import merge_results
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.seal import load_set

# Views, each named as the field of a block that it fills.
_MANY_A_BLOCK = (
    "breakdowns",
    "recall_at_k",
    "forward_by_day",
    "repeats",
    "outcomes",
    "differences",
    "versions",
    "gaps",
)
_ONE_A_BLOCK = ("negative_cases", "judge_agreement")


def score_label(workspace: Workspace, label: str) -> Scores:
    """Scores `label` against the workspace's set, and merges that into `results.json`."""
    # Locked from before reading, so that an older state of the records can't be written over a newer one.
    with locked(workspace.results), reading(workspace) as database:
        blocks, cases = _blocks(database, label), case_blocks(database, label)
        if not blocks and not cases:
            load_set(workspace)  # It says so if no set is frozen.
            raise unknown_label(database, label, workspace.config.name)
        trends = forward_trends(database)
        own_trends = [trend for trend in trends if trend.label == label]
        scored_set = _scored_set(database) if blocks else None
        scores = Scores(label=label, set=scored_set, blocks=blocks, cases=cases, forward_trends=own_trends)
        merge_results(workspace.results, scores, all_series(database), trends)
    return scores


def _scored_set(database: Database) -> ScoredSet:
    (summary,) = database.rows_of_set("sets")
    parts = {
        "name": summary["set_name"],
        "hash": summary["set_hash"],
        "products": database.rows_of_set("products"),
        "funnel": [step | {"left": step["remaining"]} for step in database.rows_of_set("funnel")],
        "bugs": database.rows_of_set("entries"),
    }
    return ScoredSet.model_validate(summary | parts)


def _blocks(database: Database, label: str) -> list[Block]:
    def by_block(view: str) -> defaultdict[tuple[str, str], list[dict[str, Any]]]:
        grouped = defaultdict(list)
        for row in database.rows_of_set(view, label=label):
            grouped[row["mode"], row["arm"]].append(row)
        return grouped

    many = {view: by_block(view) for view in _MANY_A_BLOCK}
    one = {view: by_block(view) for view in _ONE_A_BLOCK}
    return [
        Block.model_validate(
            row
            | {view: rows[key] for view, rows in many.items()}
            | {view: next(iter(rows[key]), None) for view, rows in one.items()}
        )
        for key, (row,) in by_block("scores").items()
    ]


def unknown_label(database: Database, label: str, set_name: str) -> InputError:
    labels = [row["label"] for row in database.rows("SELECT DISTINCT label FROM runs ORDER BY label")]
    if label in labels:
        return InputError(
            f"The label {label} is not scored against a frozen set named {set_name}: "
            f"name its set with --set, or run `escapes match --label {label} --set {set_name}`."
        )
    known = (
        f"The labels are: {', '.join(labels)}"
        if labels
        else "Make some with `escapes run` or `escapes import`"
    )
    return InputError(f"No run has the label {label}. {known}.")
