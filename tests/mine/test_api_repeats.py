import subprocess
import sys
import threading

import pytest

from escapes.errors import InputError
from support.github_project import NAME
from support.github_server import HANG_UP, Reply

LATER = "2026-09-01T00:00:00Z"


@pytest.fixture
def busy(project):
    """Three pages of issues and two of pull requests."""
    for number in range(1, 121):
        when = f"2026-04-{1 + number // 24:02}T{number % 24:02}:00:00Z"
        project.issue(number, closed_at=when)
        project.pull(
            number + 200, f"Fixes #{number}" if number < 4 else "", sha=f"{number:040}", updated_at=when
        )
    return project


def asked(project):
    names = [query["name"] for query in project.github.queries]
    project.github.queries.clear()
    return names


def pulls_of(tracker, number):
    return [change.pull for issue in tracker.issues if issue.number == number for change in issue.changes]


def test_a_repeat_asks_once_for_each_list_and_misses_no_change(busy):
    first = busy.mine()
    assert asked(busy) == ["Issues"] * 3 + ["Pulls"] * 2 + ["Commits"]
    assert busy.mine() == first
    assert asked(busy) == ["Issues", "Pulls"]

    busy.graph.issues[0] |= {"state": "open", "updated_at": LATER}
    busy.issue(121, closed_at=LATER)
    # Neither of these counts as a change to the issue that it names.
    busy.graph.pulls[5] |= {"body": "Fixes #50", "updated_at": LATER}
    busy.pull(400, "Fixes #60", base="1.x", merged_at=LATER)
    tracker = busy.mine()
    assert asked(busy) == ["Issues", "Pulls", "Commits"]
    assert [issue.number for issue in tracker.issues] == list(range(2, 122))
    assert (pulls_of(tracker, 50), pulls_of(tracker, 60)) == ([206], [400])


def test_a_link_by_hand_counts_once_its_pull_request_is_merged(project):
    project.issue(1, linked_pulls=[10])
    pull = project.pull(10, merged_at=None)
    assert pulls_of(project.mine(), 1) == []
    pull["merged_at"] = LATER
    assert pulls_of(project.mine(), 1) == [10]


def test_what_changes_while_we_read_is_not_missed(busy):
    def meanwhile(request):
        if request["variables"].get("after"):
            oldest = busy.graph.pulls[0] if request["name"] == "Pulls" else busy.graph.issues[-1]
            oldest |= {"updated_at": LATER, "title": "Changed"}

    busy.github.fault = meanwhile
    tracker = busy.mine()
    assert (pulls_of(tracker, 1), tracker.issues[-1].title) == ([201], "Changed")


def test_mining_goes_on_from_where_it_was_killed(busy):
    workspace, reached, killed = busy.workspace(), threading.Event(), threading.Event()

    def stall(request):
        if len(busy.github.queries) == 3:
            reached.set()
            killed.wait()
            return HANG_UP
        return None

    busy.github.fault = stall
    program = (
        "import pathlib; from escapes.mine.stage import mine_product; "
        "from escapes.workspace.layout import Workspace; "
        f"w = Workspace.open(pathlib.Path()); mine_product(w, w.product({NAME!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=workspace.root) as miner:
        assert reached.wait(120)
        miner.kill()
    killed.set()
    busy.github.fault = lambda request: None
    asked(busy)
    assert len(busy.mine().issues) == 120
    assert asked(busy) == ["Issues", "Pulls", "Pulls", "Commits"]


def test_a_cursor_that_has_gone_stale_starts_the_list_again(busy):
    busy.github.fault = lambda request: Reply(403) if request["variables"]["after"] else None
    with pytest.raises(InputError):
        busy.mine()
    stale = [Reply(200, {"errors": [{"type": "INVALID_CURSOR_ARGUMENTS", "message": "Not a cursor."}]})]
    busy.github.fault = lambda request: stale.pop() if stale else None
    assert len(busy.mine().issues) == 120


def test_the_cache_stays_small_and_may_be_damaged(project):
    project.issue(1)
    workspace = project.workspace()
    first = project.mine()
    (page,) = workspace.cache.glob("mine/*/issues-*/*.json")
    for number in range(2, 30):
        page.with_stem(f"{number:09}").write_bytes(page.read_bytes())
    assert project.mine() == first
    (page,) = page.parent.iterdir()
    page.write_text("{")
    assert project.mine() == first


def test_an_earlier_snapshot_is_not_answered_from_the_cache(project):
    project.issue(1, created_at="2025-06-01T00:00:00Z", closed_at="2025-07-01T00:00:00Z")
    project.issue(2)
    assert (len(project.mine().issues), len(project.mine(snapshot="2025-01-01").issues)) == (1, 2)
