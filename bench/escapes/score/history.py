"""What spans labels and sets: the versions of each series, and forward recall from set to set."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter

from escapes.database.query import Database
from escapes.records.regression import Series
from escapes.records.results import ForwardTrend
from escapes.score.comparison import Row, compare


def all_series(database: Database) -> list[Series]:
    measures = defaultdict(list)
    for row in database.rows("FROM history"):
        measures[row["version"]].append(row)
    rows = database.rows(
        "FROM stored.history ORDER BY fixtures, mode <> 'snapshot', mode, arm, model, position"
    )
    histories = [list(versions) for _, versions in groupby(rows, itemgetter("series"))]
    pairs = [(_before(versions), versions[-1]) for versions in histories if len(versions) > 1]
    latest = {each.candidate.version: each for each in compare(database, pairs, {})}
    return [
        Series.model_validate(
            versions[0]
            | {
                "versions": [row | {"measures": measures[row["version"]]} for row in versions],
                "latest": latest.get(versions[-1]["version"]),
            }
        )
        for versions in histories
    ]


def _before(versions: list[Row]) -> Row:
    """The same runs against a second set are a version too, but seldom the change of interest."""
    *earlier, newest = versions
    return ([row for row in earlier if row["set_name"] == newest["set_name"]] or earlier)[-1]


def forward_trends(database: Database) -> list[ForwardTrend]:
    arms = groupby(database.rows("FROM forward_by_set"), itemgetter("label", "arm", "fixtures"))
    return [
        ForwardTrend.model_validate({"label": label, "arm": arm, "fixtures": fixtures, "sets": list(rows)})
        for (label, arm, fixtures), rows in arms
    ]
