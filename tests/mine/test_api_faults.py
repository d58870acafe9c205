"""Whatever GitHub does, the result is the whole tracker or a clear failure, never a smaller tracker."""

import time

import pytest

from escapes.errors import EscapesError, InputError
from support.github_project import NAME, event
from support.github_server import HANG_UP, Reply


def errors(kind, message="No.", headers=None, **body):
    return Reply(200, {"errors": [{"type": kind, "message": message}], **body}, headers or {})


def fail_first(project, *replies):
    queue = list(replies)
    project.github.fault = lambda request: queue.pop(0) if queue else None


def sizes(project):
    return [query["variables"]["size"] for query in project.github.queries if query["name"] == "Issues"]


@pytest.fixture
def small(project):
    project.issue(1)
    project.pull(10, "Fixes #1")
    return project


def assert_whole(project):
    assert [change.pull for issue in project.mine().issues for change in issue.changes] == [10]


@pytest.mark.parametrize(("kind", "remaining"), [("RATE_LIMITED", 0), ("RATE_LIMIT", 12)])
def test_the_hourly_limit_is_waited_out(small, waits, kind, remaining):
    headers = {"x-ratelimit-remaining": remaining, "x-ratelimit-reset": int(time.time()) + 1800}
    fail_first(small, errors(kind, headers=headers))
    assert_whole(small)
    assert waits == [pytest.approx(1800, abs=60)]


def test_a_secondary_limit_is_obeyed(small, waits):
    said, reset = {"message": "You have exceeded a secondary rate limit."}, int(time.time()) + 900
    fail_first(
        small,
        Reply(403, said, {"x-ratelimit-remaining": 40, "x-ratelimit-reset": reset}),
        Reply(429),
        errors(None, said["message"], {"retry-after": 7}),
        Reply(403, said, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}),
    )
    assert_whole(small)
    assert waits == [60, 120, 7, pytest.approx(900, abs=60)]


def test_a_heavy_page_is_halved_and_its_partial_data_dropped(small):
    emptied = {"repository": {"page": {"nodes": [None]}}}
    fail_first(
        small,
        Reply(502, "<html>Bad gateway</html>"),
        Reply(504),
        errors(None, "Something went wrong. This may be the result of a timeout", data=None),
        errors("RESOURCE_LIMITS_EXCEEDED", data=emptied),
    )
    assert_whole(small)
    assert sizes(small) == [50, 25, 12, 6, 3]


def test_halving_keeps_the_place_and_pages_grow_back(project):
    for number in range(1, 181):
        project.issue(number)
    project.github.fault = lambda request: Reply(502) if len(project.github.queries) == 2 else None
    assert len(project.mine().issues) == 180
    assert sizes(project) == [50, 50, 25, 25, 50, 50]


def test_a_passing_fault_is_retried(small, waits):
    emptied = {"repository": {"page": {"nodes": [None]}}}
    fail_first(
        small, Reply(200, "<html>Sign in</html>"), HANG_UP, Reply(503), errors("INTERNAL", data=emptied)
    )
    assert_whole(small)
    assert waits == [1, 2, 4, 8]


@pytest.mark.parametrize("reply", [Reply(502), Reply(429), Reply(200, "<html>")], ids=lambda it: it.status)
def test_a_lasting_fault_ends_in_a_clear_failure_and_writes_no_tracker(small, reply):
    small.github.fault = lambda request: reply if request["name"] == "Pulls" else None
    with pytest.raises(EscapesError, match="no answer in 6 tries"):
        small.mine()
    assert not small.workspace().tracker(NAME).exists()


def test_a_refusal_is_shown_and_not_retried(project, waits):
    refusals = {
        "credentials": Reply(401, {"message": "Bad credentials"}),
        "doesn't accept": Reply(403, {"message": "API rate limit exceeded"}, {"x-ratelimit-limit": 0}),
        "IP allow list": Reply(403, {"message": "The organization has an IP allow list enabled"}),
        "HTTP 404": Reply(404),
        "HTTP 410": Reply(410),
        "access blocked": Reply(451, {"message": "Repository access blocked"}),
        "HTTP 301": Reply(301, headers={"Location": project.github.url.replace("http", "https")}),
        "not accessible": errors("FORBIDDEN", "Resource not accessible", data={"repository": None}),
    }
    for message, reply in refusals.items():
        fail_first(project, reply)
        with pytest.raises(InputError, match=message):
            project.mine()
    assert (len(project.github.queries), waits) == (len(refusals), [])


def test_a_missing_repository_or_one_without_issues_is_named(project):
    with pytest.raises(InputError, match=r"acme/timeout.*private"):
        project.mine(repo="acme/timeout")
    project.graph.has_issues = False
    with pytest.raises(InputError, match="issues turned off"):
        project.mine()
    assert len(project.github.queries) == 2


def test_a_redirect_on_the_same_host_is_followed(small):
    moved = Reply(301, headers={"Location": "/api/graphql/moved"})
    small.github.fault = lambda request: None if request["path"].endswith("moved") else moved
    assert_whole(small)


def test_what_is_forbidden_is_flagged_and_asked_for_again(project, caplog):
    project.issue(
        1, closed_at="2026-02-02T00:00:00Z", events=[event("closed", commit_id=project.commit("Mend"))]
    )
    project.issue(2, closed_at="2026-02-03T00:00:00Z")
    project.issue(3)
    project.github.forbid = lambda field, parent: (
        (field == "closer" and parent["closer"]) or (field == "title" and parent["number"] == 2)
    )
    tracker = project.mine()
    assert [(issue.number, issue.incomplete) for issue in tracker.issues] == [(1, True), (3, False)]
    assert tracker.withheld == 1
    assert "would not show 1" in caplog.text
    project.github.forbid = lambda field, parent: False
    tracker = project.mine()
    assert [(issue.incomplete, len(issue.changes)) for issue in tracker.issues] == [
        (False, 1),
        (False, 0),
        (False, 0),
    ]
    assert tracker.withheld == 0


def test_an_older_server_is_asked_without_the_fields_that_it_lacks(small):
    def fault(request):
        lacks = [name for name in ("issueType", "duplicateOf") if name in request["query"]]
        return lacks and errors(None, f"Field '{lacks[0]}' doesn't exist on type 'Issue'")

    small.github.fault = fault
    assert_whole(small)


def test_a_query_that_the_schema_rejects_is_reported(small, monkeypatch):
    monkeypatch.setattr("escapes.mine.github.client.query_text", lambda name: "query Issues { nonsense }")
    with pytest.raises(EscapesError, match=r"rejected the query.*nonsense"):
        small.mine()
