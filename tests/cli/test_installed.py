"""The demo, from a wheel, outside the checkout."""

import json
import shutil

from support.cli import escapes, rows


def test_the_demo_shows_every_kind_of_result(demo_run):
    demo = demo_run.folder
    assert "Leaderboard [fixtures]" in demo_run.printed
    # Go and rustup write these when they are asked where they live.
    assert {path.name for path in demo_run.home.iterdir()} <= {".config", ".rustup"}
    assert rows(demo, "SELECT arm, caught, bugs FROM leaderboard ORDER BY arm") == [
        {"arm": "scripted", "caught": 3, "bugs": 8},
        {"arm": "static", "caught": 0, "bugs": 8},
    ]
    statuses = rows(demo, "SELECT DISTINCT status FROM findings WHERE arm = 'scripted'")
    assert {row["status"] for row in statuses} == {
        "caught",
        "duplicate",
        "confirmed",
        "false-alarm",
        "unjudged",
    }
    assert rows(demo, "SELECT count(*) AS n FROM entries WHERE executable") == [{"n": 10}]
    assert rows(demo, "SELECT DISTINCT live_basis FROM entries WHERE live") == [{"live_basis": "executed"}]
    assert all(
        block["fixtures"] for block in json.loads((demo / "sealed/results.json").read_text())["blocks"]
    )


def test_one_altered_byte_is_noticed(demo_run, tmp_path):
    demo = shutil.copytree(demo_run.folder, tmp_path / "demo", ignore=shutil.ignore_patterns("cache"))
    entries = demo / "sealed/sets/demo/entries.jsonl"
    entries.chmod(0o644)
    entries.write_bytes(entries.read_bytes().replace(b'"live":false', b'"live":true ', 1))
    for command in (["check"], ["score", "--label", "demo"]):
        assert "entries.jsonl" in escapes(demo, *command, expect=1).stderr
