import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pytest

from escapes.database.build import refresh
from escapes.database.query import query
from escapes.errors import InputError, SealBroken
from escapes.records.findings import Finding
from escapes.sets.assemble import assemble
from escapes.workspace.runs import save_run
from support.sets import verified_workspace
from support.studies import Study, catch, verdict
from support.workspaces import make_entry, make_run, make_workspace

CONTRACT = {
    "candidates": "set_name product issue accepted reason fix_sha pre_fix_sha live executable",
    "entries": "set_name id product issue language direction class severity live live_basis executable "
    "fix_sha pre_fix_sha introduced_at",
    "sites": "set_name entry_id path symbol first_line last_line",
    "runs": "label arm product mode repeat status cost_usd",
    "findings": "set_name label arm product mode repeat finding_id rank title status",
    "matches": "set_name label arm product mode repeat finding_id entry_id rung is_catch",
    "leaderboard": "set_name label arm source bugs caught recall low high cost_usd",
}


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path)
    study.catching(1)
    refresh(study.workspace)
    return study


def values(workspace, sql):
    return [tuple(row.values()) for row in query(workspace, sql)]


@contextmanager
def held_open(path, sql, *, read_only):
    code = (
        f"import duckdb; client = duckdb.connect({str(path)!r}, read_only={read_only}); "
        f"client.execute({sql!r}); print('open', flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, text=True) as client:
        assert client.stdout.readline() == "open\n"
        yield
        client.kill()


def test_an_empty_workspace_has_every_view_of_the_contract(tmp_path):
    workspace = make_workspace(tmp_path)
    for view, columns in CONTRACT.items():
        assert query(workspace, f"SELECT {', '.join(columns.split())} FROM {view}") == []


def test_the_file_stands_alone_under_any_name(study, tmp_path_factory):
    copy = tmp_path_factory.mktemp("elsewhere") / "copy.duckdb"
    shutil.copy(study.workspace.database, copy)
    shutil.rmtree(study.workspace.root)
    with duckdb.connect() as client:
        client.execute(f"ATTACH '{copy}' AS other (READ_ONLY)")
        for (view,) in client.execute("SHOW TABLES FROM other.main").fetchall():
            client.execute(f"FROM other.{view}").fetchall()
        assert client.execute("SELECT arm, recall FROM other.leaderboard").fetchall() == [("tool", 0.25)]


def test_a_frozen_set_has_its_own_file(study):
    with duckdb.connect(study.workspace.frozen_set / "set.duckdb", read_only=True) as client:
        counts = [
            client.execute(f"SELECT count(*) FROM {view} WHERE set_name = 'test'").fetchone()[0]
            for view in ("candidates", "entries", "sites", "funnel")
        ]
        assert counts == [4, 4, 4, 2]
        assert client.execute("SELECT set_hash FROM sets").fetchall() == [(study.hash,)]


def test_it_is_rebuilt_only_when_a_record_changes(study):
    built = study.workspace.database.stat()
    query(study.workspace, "FROM runs")
    assert study.workspace.database.stat().st_ctime_ns == built.st_ctime_ns
    study.catching(1, 2)
    assert values(study.workspace, "SELECT caught FROM leaderboard") == [(2,)]
    shutil.rmtree(study.workspace.runs / "first")
    assert query(study.workspace, "FROM leaderboard") == []


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"rubbish")])
def test_a_deleted_or_damaged_file_is_rebuilt(study, damage):
    damage(study.workspace.database)
    assert values(study.workspace, "SELECT caught FROM leaderboard") == [(1,)]


@pytest.mark.parametrize(
    ("sql", "read_only"), [("SELECT 1", True), ("SELECT 1", False), ("DELETE FROM stored.scores", False)]
)
def test_a_client_that_holds_it_open_blocks_nothing_and_changes_nothing(study, sql, read_only):
    with held_open(study.workspace.database, sql, read_only=read_only):
        assert values(study.workspace, "SELECT caught FROM leaderboard") == [(1,)]
        study.catching(1, 2)
        assert values(study.workspace, "SELECT caught FROM leaderboard") == [(2,)]


def test_commands_at_once_each_see_their_own_run(study):
    def add_and_count(arm):
        study.catching(1, arm=arm)
        return values(study.workspace, f"SELECT caught FROM leaderboard WHERE arm = '{arm}'")

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(add_and_count, "abc")) == [[(1,)]] * 3


def test_what_a_killed_build_left_is_cleared(study):
    scratch = study.workspace.sealed / ".escapes.duckdb.building"
    scratch.mkdir()
    (scratch / "draft.duckdb").write_bytes(b"half")
    refresh(study.workspace, force=True)
    assert not scratch.exists()


def test_a_damaged_record_is_named(study):
    path = study.workspace.matching(make_run())
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=r"damaged.*matching\.json"):
        refresh(study.workspace)


def test_a_copied_run_does_not_count_twice(study):
    shutil.copytree(study.workspace.runs / "first", study.workspace.runs / "backup")
    assert values(study.workspace, "SELECT count(*) FROM findings") == [(1,)]


def test_odd_paths_and_findings_stay_text(tmp_path):
    study = Study(tmp_path / "it's [a]*=b é")
    title = "'); DROP TABLE x; --\x00\n\u2028é"
    finding = Finding(id="f1", title=title, failure="x" * 17 * 2**20, location={"path": "a", "line": 10**30})
    study.match(save_run(study.workspace, make_run(), [finding]), [catch(1, "acme/tool#1")])
    assert values(study.workspace, "SELECT title, status, line FROM findings") == [(title, "caught", None)]


def test_times_are_in_utc(tmp_path):
    study = Study(tmp_path, [make_entry(introduced_at="2025-12-31T22:00:00-05:00")])
    assert values(study.workspace, "SELECT introduced_at::TEXT FROM entries") == [("2026-01-01 03:00:00",)]


def test_candidates_are_there_before_a_freeze_and_entries_follow_the_caps(tmp_path):
    workspace = verified_workspace(tmp_path, [make_entry(number=n) for n in (1, 2, 3)], max_per_product=2)
    sql = (
        "SELECT any_value(state), count(*) FILTER (accepted), count(*) FILTER (in_set) FROM candidates, sets"
    )
    assert values(workspace, sql) == [("verified", 3, 3)]
    assemble(workspace)
    assert values(workspace, sql) == [("assembled", 3, 2)]


def test_a_finding_has_a_status_once_it_is_matched(study):
    run = study.run(hits=2)
    sql = "SELECT set_name, status FROM findings ORDER BY rank"
    assert values(study.workspace, sql) == [(None, None), (None, None)]
    assert query(study.workspace, "FROM matches") == []
    study.match(run, [verdict(2, "false-alarm")])
    assert values(study.workspace, sql) == [("test", "unjudged"), ("test", "false-alarm")]


def test_two_sets_keep_their_own_scores(study, tmp_path):
    later = Study(tmp_path, [make_entry(number=7), make_entry(number=8)], name="later")
    later.match(study.catching(1), [catch(1, "acme/tool#7")])
    assert values(later.workspace, "SELECT set_name, recall FROM leaderboard") == [
        ("later", 0.5),
        ("test", 0.25),
    ]


def test_a_set_whose_seal_is_broken_is_never_scored(study, tmp_path):
    entries = study.workspace.frozen_set / "entries.jsonl"
    original = entries.read_bytes()
    entries.write_bytes(original.replace(b"medium", b"mediuM", 1))
    with pytest.raises(SealBroken, match=r"entries\.jsonl"):
        query(study.workspace, "FROM leaderboard")
    other = make_workspace(tmp_path, name="other")
    assert values(other, "SELECT set_name, state FROM sets") == [("test", "broken")]
    assert not any(query(other, f"FROM {view}") for view in ("leaderboard", "entries", "matches"))
    entries.write_bytes(original)
    assert values(study.workspace, "SELECT caught FROM leaderboard") == [(1,)]


def test_a_matching_in_another_format_is_not_read_as_no_catch(study):
    path = study.workspace.matching(make_run())
    path.write_text(json.dumps(json.loads(path.read_text()) | {"formatVersion": 2}))
    assert values(study.workspace, "SELECT complete, recall FROM leaderboard") == [(False, None)]
