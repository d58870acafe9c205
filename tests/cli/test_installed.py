"""The demo, from a wheel, outside the checkout."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from support.cli import escapes, rows

ROOT = Path(__file__).parents[2]


def install_wheel(folder):
    """In an environment of its own, which borrows this one's dependencies but not its checkout."""
    subprocess.run(["uv", "build", "-q", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    python = folder / "env/bin/python"
    subprocess.run(
        ["uv", "pip", "install", "-q", "--no-deps", "-p", python, *folder.glob("*.whl")], check=True
    )
    packages = next(folder.glob("env/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "env/bin/escapes"


def test_the_demo_shows_every_kind_of_result(tmp_path):
    program = install_wheel(tmp_path / "wheel")
    home = tmp_path / "home"
    home.mkdir()
    done = escapes(tmp_path, "demo", program=program, env={"HOME": str(home)})
    demo = tmp_path / "escapes-demo"

    assert "Leaderboard [fixtures]" in done.stdout
    assert not list(home.iterdir())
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
    assert rows(demo, "SELECT count(*) AS n FROM entries WHERE executable AND live_basis = 'executed'") == [
        {"n": 10}
    ]
    assert all(
        block["fixtures"] for block in json.loads((demo / "sealed/results.json").read_text())["blocks"]
    )

    entries = demo / "sealed/sets/demo/entries.jsonl"
    entries.chmod(0o644)
    entries.write_bytes(entries.read_bytes().replace(b'"live":false', b'"live":true ', 1))
    for command in (["check"], ["score", "--label", "demo"]):
        assert "entries.jsonl" in escapes(demo, *command, expect=1).stderr
