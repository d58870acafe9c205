import re

from support.cli import escapes, rows
from support.matching import PRODUCT, Story
from support.model_server import Reply, answer, shell
from support.scans import asks, writes
from support.workspaces import make_workspace

FINDING = {
    "title": "The total skips the first row",
    "reproduction": {"command": "python3 -c 'import tool; assert tool.total([1, 2]) == 3'"},
}


def provider(request):
    if not request.tools:
        return Reply("Hello", output_tokens=20_000)
    if "saw-2" in request.text:
        return answer({"findings": [FINDING]})
    return shell("echo saw-$(python3 -c 'import tool; print(tool.total([1, 2]))')")


def test_both_agents_are_run_and_scored_and_one_total_cap_holds_over_all_arms(tmp_path, server):
    story = Story(tmp_path, {"tool.py": "def total(rows):\n    return sum(rows[1:])\n"})
    story.fix({"tool.py": "def total(rows):\n    return sum(rows)\n"})
    greedy = {"command": f"{writes(1)}; {asks(100)}"}
    arms = {"claude-code": {}, "codex": {}, "greedy": greedy, "too-late": greedy}
    folder = story.freeze().workspace.root
    story.workspace.clone(PRODUCT).unlink()
    products = [{"repo": PRODUCT, "clone": "../history", "setup": "true"}]
    make_workspace(folder, products=products, arms=arms, cap_usd=2, total_cap_usd=3.5, workers=1)
    server.write_env(folder / "model.env")
    server.start_again(provider)

    done = escapes(folder, "bench", "--label", "first", expect=1)
    assert "4 scans to run, for at most $3.50" in done.stdout
    assert re.search(r"Error: too-late on .* is left of total_cap_usd.*\n$", done.stderr), done.stderr
    assert 2 < server.bill <= 3.5
    scored = "SELECT arm, r.status, caught FROM runs r LEFT JOIN leaderboard USING (label, arm) ORDER BY arm"
    assert [tuple(row.values()) for row in rows(folder, scored)][:3] == [
        ("claude-code", "finished", 1),
        ("codex", "finished", 1),
        ("greedy", "capped", 0),
    ]
    stored = [file for file in (folder / "sealed").rglob("*") if file.is_file()]
    assert not [file for file in stored if server.key.encode() in file.read_bytes()]
