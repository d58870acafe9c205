import json
import re
from pathlib import Path

import pytest

from escapes.database.query import query
from escapes.errors import InputError
from support.cli import escapes
from support.studies import Study, candidate, catch, verdict

MANUAL = (Path(__file__).parents[2] / "docs/sql.md").read_text()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    rejected = candidate(issue=9, accepted=False, rule=1, reason="a bot reported it", entry_id=None)
    study = Study(tmp_path_factory.mktemp("study"), others=[rejected])
    study.catching(1, 2, cost_usd=2)
    study.catching(1, repeat=2, cost_usd=1)
    confirmed = verdict(2, "confirmed") | {"confirmed_by": "d" * 40}
    judged = {"rank": 1, "entry_id": "acme/tool#4", "votes": [], "same": True, "executed": False}
    run = study.run(hits=2, arm="other", title="[red]\x1b[2J")
    study.match(run, [catch(1, "acme/tool#3"), confirmed], judged=[judged])
    study.run(label="second")
    return study.workspace


@pytest.mark.parametrize("sql", re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL))
def test_each_query_in_the_manual_gives_an_answer(workspace, sql):
    assert query(workspace, sql)


def test_the_manual_names_every_view_and_only_real_columns(workspace):
    documented = dict(re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", MANUAL, re.MULTILINE))
    assert set(documented) == {row["name"] for row in query(workspace, "SHOW TABLES")}
    for view, cell in documented.items():
        query(workspace, f"SELECT {', '.join(re.findall('`(.*?)`', cell))} FROM {view}")


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM stored.runs",
        "DROP VIEW runs",
        "SELECT 1; CREATE TABLE mine AS FROM runs",
        "COPY runs TO '{root}/escapes.toml'",
        "ATTACH '{root}/new.duckdb'",
        "SET enable_external_access = true",
        "SELEKT 1",
        " -- nothing",
    ],
)
def test_writing_and_nonsense_are_refused(workspace, sql):
    with pytest.raises(InputError):
        query(workspace, sql.format(root=workspace.root))
    assert sorted(path.name for path in workspace.root.iterdir()) == ["escapes.toml", "sealed"]
    assert len(query(workspace, "FROM runs")) == 4


def test_columns_of_one_name_are_all_kept(workspace):
    assert query(workspace, "SELECT 1 AS a, ? AS a", [2]) == [{"a": 1, "a_1": 2}]


def test_json_is_one_array_whatever_the_types(workspace):
    sql = "SELECT 1.5 AS a, 'nan'::DOUBLE AS b, [{c: snapshot}] AS c, now() > snapshot AS d FROM sets"
    expected = [{"a": 1.5, "b": None, "c": [{"c": "2026-01-01T00:00:00"}], "d": True}]
    assert json.loads(escapes(workspace.root, "query", sql, "--json").stdout) == expected
    assert escapes(workspace.root, "query", "FROM runs LIMIT 0", "--json").stdout == "[]\n"


def test_a_finding_is_printed_as_text(workspace):
    printed = escapes(workspace.root, "query", "SELECT title FROM findings").stdout
    assert "[red]" in printed
    assert "\x1b" not in printed
