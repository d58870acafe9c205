"""A label's scores on labelled cases, read from the views."""

from escapes.database.query import Database
from escapes.records.case_results import CaseBlock

_PARTS = ("repeats", "outcomes", "traps")


def case_blocks(database: Database, label: str) -> list[CaseBlock]:
    blocks = []
    for row in database.rows("FROM case_scores WHERE label = ?", [label]):
        key = [label, row["arm"], row["kind"]]
        parts = {
            part: database.rows(f"FROM case_{part} WHERE label = ? AND arm = ? AND kind = ?", key)
            for part in _PARTS
        }
        blocks.append(CaseBlock.model_validate(row | parts))
    return blocks
