"""Each case is mined from a dump and from the API, and the two must agree."""

from support.github_project import MERGED, event, user


def links(issue):
    return [(change.pull or change.sha, change.how_linked) for change in issue.changes]


def test_a_description_links_only_merged_pull_requests_to_issues(project):
    for number in (1, 2, 3):
        project.issue(number)
    project.issue(4, pull_request={"url": "..."})
    fix = project.pull(10, "Fixes: #1, fixes acme/tool#2 and #4. See #3", labels=[{"name": "bug"}])
    project.pull(11, "Fixes #3", merged_at=None)
    issues = project.mine_both()
    assert {number: links(issue) for number, issue in issues.items()} == {
        1: [(10, ["pr-body"])],
        2: [(10, ["pr-body"])],
        3: [],
    }
    change = issues[1].changes[0]
    assert (change.sha, change.url, change.labels) == (fix["merge_commit_sha"], fix["html_url"], ["bug"])


def test_a_commit_links_by_closing_or_by_its_message(project):
    closer, claimer = project.commit("Mend it"), project.commit("Mend more\n\nCloses GH-2")
    project.issue(1, events=[event("closed", commit_id=closer)])
    project.issue(2)
    elsewhere = "https://api.github.com/repos/other/repo/commits/" + "e" * 40
    project.issue(3, events=[event("closed", commit_id="e" * 40, commit_url=elsewhere)])
    project.issue(4, events=[event("closed", commit_id="d" * 40)])
    issues = project.mine_both()
    assert links(issues[1]) == [(closer, ["closing-commit"])]
    assert links(issues[2]) == [(claimer, ["commit-message"])]
    assert links(issues[3]) == []
    assert links(issues[4]) == [("d" * 40, ["closing-commit"])]
    assert issues[2].changes[0].url == f"https://github.com/acme/tool/commit/{claimer}"


def test_a_pull_request_linked_by_hand_is_found(project):
    project.issue(1, closed_at=MERGED, events=[event("connected"), event("closed")])
    project.issue(2, closed_at=MERGED, events=[event("closed")])
    project.pull(10)
    issues = project.mine_both()
    assert (links(issues[1]), links(issues[2])) == ([(10, ["closing-reference"])], [])


def test_a_denial_outweighs_the_link_that_github_makes_of_it(project):
    project.issue(1)
    project.pull(10, "This does not fix #1")
    project.issue(2, events=[event("closed", commit_id=project.commit("Tidy. Doesn't fix #2"))])
    assert [links(issue) for issue in project.mine_both().values()] == [[], []]


def test_stable_branches_count_and_unfinished_work_does_not(project):
    for number in (1, 2, 3):
        project.issue(number)
    project.history.git("checkout", "-qb", "1.x")
    backport = project.commit("Fixes #2")
    project.history.git("checkout", "-qb", "previous")
    project.pull(10, "Fixes #1", base="previous")
    project.history.git("checkout", "-qb", "attempt", "main")
    project.commit("Fixes #3")
    project.history.git("checkout", "-q", "main")
    issues = project.mine_both()
    assert links(issues[1]) == [(10, ["pr-body", "stable-branch"])]
    assert links(issues[2]) == [(backport, ["commit-message", "stable-branch"])]
    assert links(issues[3]) == []


def test_a_renamed_default_branch_is_not_a_stable_one(project):
    project.issue(1)
    project.pull(10, "Fixes #1", base="master")
    assert links(project.mine_both()[1]) == [(10, ["pr-body"])]


def test_a_commit_goes_with_the_pull_request_that_merged_it(project):
    project.issue(1)
    project.history.git("checkout", "-qb", "work")
    commits = [project.commit("Fixes #1"), project.commit("Add a test")]
    project.history.git("checkout", "-q", "main")
    project.history.git("merge", "--no-ff", "-m", "Merge", "work", at=MERGED)
    project.pull(10, sha=project.history.git("rev-parse", "HEAD"), commits=commits)
    (change,) = project.mine_both()[1].changes
    assert (change.pull, change.how_linked) == (10, ["commit-message"])
    assert [commit.sha for commit in change.commits] == commits


def test_a_pull_request_that_syncs_branches_does_not_take_a_stable_fix(project):
    project.issue(1)
    project.history.git("checkout", "-qb", "stable")
    fix = project.commit("Fixes #1")
    project.history.git("checkout", "-q", "main")
    project.history.git("merge", "--no-ff", "-m", "Sync", "stable", at=MERGED)
    project.pull(10, sha=project.history.git("rev-parse", "HEAD"), commits=[fix])
    assert links(project.mine_both()[1]) == [(fix, ["commit-message", "stable-branch"])]


def test_a_rebased_commit_goes_with_its_pull_request_and_a_direct_push_does_not(project):
    git = project.history.git
    for first, listed in ((1, True), (3, False)):
        project.issue(first)
        project.issue(first + 1)
        git("checkout", "-qB", "work")
        originals = [project.commit(text, at="2026-02-10") for text in (f"Fixes #{first}", "Add a test")]
        git("checkout", "-q", "main")
        project.commit(f"Fixes #{first + 1}")
        git("cherry-pick", "--allow-empty", *originals, at=MERGED)
        project.pull(first + 10, sha=git("rev-parse", "HEAD"), commits=originals if listed else [])
    issues = project.mine_both()
    assert [[change.pull for change in issue.changes] for issue in issues.values()] == [
        [11],
        [None],
        [13],
        [None],
    ]
    assert [commit.message for commit in issues[3].changes[0].commits] == ["Fixes #3", "Add a test"]


def test_a_commit_older_than_the_issue_speaks_of_another_tracker(project):
    project.commit("Fixes #1", at="2026-01-15")
    project.issue(1)
    assert links(project.mine_both()[1]) == []


def test_every_fix_of_a_reopened_issue_is_reported_oldest_first(project):
    again = "2026-03-20T00:00:00Z"
    project.issue(
        1, events=[event("closed"), event("reopened", "2026-03-05T00:00:00Z"), event("closed", again)]
    )
    project.pull(12, "Fixes #1")
    project.pull(11, "Fixes #1", merged_at=again)
    issue = project.mine_both()[1]
    assert [change.pull for change in issue.changes] == [12, 11]
    assert [moment.day for moment in issue.reopened_at] == [5]


def test_whoever_merges_is_known_whatever_their_association(project):
    for number, author in enumerate(("merger", "pusher", "closer", "reporter", "ghost"), start=1):
        project.issue(number, author)
    project.pull(10, merged_by=user("merger"))
    project.issue(6, events=[event("closed", actor="pusher", commit_id=project.commit("Mend"))])
    project.issue(7, events=[event("closed", actor="closer")])
    project.pull(11, "Fixes #7, fixes #8")
    project.issue(8, events=[event("closed", "2026-03-02T00:00:00Z", actor="reporter")])
    merges = {issue.author for issue in project.mine_both().values() if issue.author_merges}
    assert merges == {"merger", "pusher", "closer"}


def test_a_renamed_repository_answers_to_both_names(project):
    project.graph.name, project.graph.former_names = "newco/kit", ["acme/tool"]
    project.issue(1)
    project.issue(2)
    project.pull(10, "Fixes acme/tool#1, fixes https://github.com/NewCo/kit/issues/2")
    issues = project.mine_both()
    assert [links(issue) for issue in issues.values()] == [[(10, ["pr-body"])]] * 2
    assert issues[1].url == "https://github.com/newco/kit/issues/1"
