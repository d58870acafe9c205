"""Comparing sides. `compare.sql` does the sums and gives the verdicts; this names what changed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from escapes.database.drafting import run_script
from escapes.database.query import Database
from escapes.records.regression import ChangedHash, Comparison

Row = dict[str, Any]
_DIGEST_LENGTH = 64


def run_comparisons(database: Database, pairs: list[tuple[str, str]], floors: Mapping[str, float]) -> None:
    """Leaves the tables `pair_products` and `compared`. A metric that is not in `floors` keeps its own."""
    database.rows(
        """CREATE TEMP TABLE pairs AS SELECT pair[1] AS baseline, pair[2] AS candidate
        FROM (SELECT unnest(?::TEXT[][]) AS pair)""",
        [pairs],
    )
    database.rows(
        """CREATE TEMP TABLE floors AS
        SELECT metric, coalesce((?::JSON ->> metric)::DOUBLE, floor) AS floor FROM metrics""",
        [json.dumps(floors)],
    )
    run_script(database.connection, "compare")


def compare(
    database: Database, pairs: list[tuple[Row, Row]], floors: Mapping[str, float]
) -> list[Comparison]:
    """Each pair is a baseline and a candidate of one series, as rows of `stored.sides`."""
    if not pairs:
        return []
    run_comparisons(database, [(old["side"], new["side"]) for old, new in pairs], floors)
    products = _by_pair(database.rows("FROM pair_products ORDER BY product"))
    metrics = _by_pair(database.rows("FROM compared ORDER BY position"))
    return [
        Comparison.model_validate(
            new
            | {
                "baseline": old,
                "candidate": new,
                "changed": list(_changed(old, new)),
                "products": [row["product"] for row in products[old["side"], new["side"]] if not row["why"]],
                "left_out": [row for row in products[old["side"], new["side"]] if row["why"]],
                "metrics": metrics[old["side"], new["side"]],
            }
        )
        for old, new in pairs
    ]


def _by_pair(rows: list[Row]) -> defaultdict[tuple[str, str], list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["baseline"], row["candidate"]].append(row)
    return grouped


def _changed(old: Row, new: Row) -> Iterator[ChangedHash]:
    if not (old["hashes"] and new["hashes"]):
        return
    before, after = (
        json.loads(side["identity"] or "{}") | {"set": {"name": side["set_name"]}} for side in (old, new)
    )
    # An import has no hashes of its own, which is not the same as other ones.
    for name in sorted(old["hashes"].keys() & new["hashes"].keys()):
        if old["hashes"][name] != new["hashes"][name]:
            yield ChangedHash(name=name, details=list(_details(before.get(name, {}), after.get(name, {}))))


def _details(before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for part in sorted(before.keys() | after.keys()):
        old, new = before.get(part, "none"), after.get(part, "none")
        if old != new:
            yield part if _DIGEST_LENGTH in (len(old), len(new)) else f"{part}: {old} -> {new}"
