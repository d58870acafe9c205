from escapes.records.tracker import Tracker
from escapes.workspace.files import read_record
from support.github_project import NAME, REPORTED, event


def test_the_window_holds_closed_issues_from_the_snapshot_up_to_until(project):
    project.issue(1, created_at="2025-12-31T23:59:59Z")
    project.issue(2, created_at="2025-12-31T19:00:00-05:00")
    project.issue(3, state="open", closed_at=None)
    project.issue(4, created_at="2026-02-15T00:00:00Z")
    project.pull(10, "Fixes #2")
    issues = project.mine_both(until="2026-02-15")
    assert list(issues) == [2]
    assert [change.pull for change in issues[2].changes] == [10]
    assert read_record(project.workspace().tracker(NAME), Tracker).issues == [issues[2]]


def test_an_issue_keeps_its_first_title_and_its_details(project):
    renames = [event("renamed", rename={"from": title}) for title in ("First", "Second")]
    details = {"labels": [{"name": "bug"}], "type": {"name": "Bug"}, "reactions": {"total_count": 3}}
    project.issue(1, event_data=renames, body=None, comments=2, state_reason="not_planned", **details)
    project.issue(2, "helper[bot]", body="Half of a pair: \ud83d")
    project.issue(3, user=None)
    first, bot, deleted = project.mine_both().values()
    assert (first.title, first.body, first.state_reason) == ("First", "", "not_planned")
    assert (first.labels, first.issue_type, first.reactions, first.comments) == (["bug"], "Bug", 3, 2)
    assert (first.author_is_bot, bot.author_is_bot, deleted.author) == (False, True, None)
    assert [it.body for it in (project.mine(project.dump).issues[1], bot)] == [bot.body] * 2


def test_a_duplicate_names_its_original_until_it_is_unmarked(project):
    said = [{"body": "Duplicate of #9"}]
    project.issue(1, events=[event("marked_as_duplicate")], comment_data=said)
    project.issue(2, events=[event("marked_as_duplicate"), event("unmarked_as_duplicate")], comment_data=said)
    project.issue(3, state_reason="duplicate", comment_data=said)
    project.issue(4, comment_data=said)
    original = "https://github.com/acme/tool/issues/9"
    assert [it.duplicate_of for it in project.mine_both().values()] == [original, None, original, None]


def test_the_first_body_is_restored_and_a_lost_one_is_flagged(project):
    latest = {"editedAt": "2026-03-01T00:00:00Z", "deletedAt": None, "diff": "The cause is in line 3."}
    first = {"editedAt": REPORTED, "deletedAt": None, "diff": "It broke."}
    histories = [
        [],
        [latest, first],
        [latest, first | {"deletedAt": REPORTED, "diff": None}],
        [latest, latest],
    ]
    for number, edits in enumerate(histories, start=1):
        project.issue(number, body="Today's", edits=edits)
    words = [(issue.body, issue.words_are_original) for issue in project.mine().issues]
    assert words == [("Today's", True), ("It broke.", True), ("Today's", False), ("Today's", False)]
    project.save_dump()
    assert {issue.words_are_original for issue in project.mine(project.dump).issues} == {None}


def test_long_timelines_and_long_pull_requests_are_read_to_the_end(project):
    closer = project.commit("Mend")
    events = [event("reopened")] * 45 + [event("closed", commit_id=closer)]
    project.issue(1, events=events, linked_pulls=list(range(10, 22)))
    pulls = [project.pull(number, sha=f"{number:040}", commits=[closer]) for number in range(10, 22)]
    pulls[0]["commit_data"] *= 130
    (issue,) = project.mine().issues
    assert len(issue.reopened_at) == 45
    assert {change.pull: len(change.commits) for change in issue.changes} == {
        None: 0,
        **dict.fromkeys(range(11, 22), 1),
        10: 130,
    }
