"""Scoring a label. The views do the sums; this reads them, and publishes what they say."""

from collections import defaultdict
from typing import Any

from escapes.database.query import Database, reading
from escapes.errors import InputError
from escapes.records.results import Block, ScoredSet, Scores
from escapes.score.results import merge_results
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.seal import load_set

# Views, each named as the field of a block that it fills.
_MANY_A_BLOCK = ("breakdowns", "recall_at_k", "repeats", "outcomes", "differences", "versions", "gaps")
_ONE_A_BLOCK = ("negative_cases", "judge_agreement")


def score_label(workspace: Workspace, label: str) -> Scores:
    """Scores `label` against the workspace's set, and merges that into `results.json`."""
    load_set(workspace)  # It must be frozen, and sealed.
    # Locked from before reading, so that an older state of the records can't be written over a newer one.
    with locked(workspace.results), reading(workspace) as database:
        blocks = _blocks(database, label)
        if not blocks:
            raise _unknown_label(database, label)
        scores = Scores(label=label, set=_scored_set(database), blocks=blocks)
        merge_results(workspace.results, scores)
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


def _unknown_label(database: Database, label: str) -> InputError:
    labels = [row["label"] for row in database.rows("SELECT DISTINCT label FROM scores ORDER BY label")]
    known = (
        f"The labels are: {', '.join(labels)}"
        if labels
        else "Make some with `escapes run` or `escapes import`"
    )
    return InputError(f"No run has the label {label}. {known}.")
