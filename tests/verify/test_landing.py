"""The pre-fix commit, however the fix was merged."""

import pytest

from support.projects import FIXED, Project


@pytest.fixture
def project(tmp_path):
    """A fix of three commits on a branch, while unrelated work landed on the default one."""
    project = Project(tmp_path)
    project.switch("topic", "main")
    project.own = [
        project.commit({"tool.py": FIXED}, "Correct the total", at="2026-02-10"),
        project.commit({"tests/test_tool.py": "assert True\n"}, "Test it", at="2026-02-11"),
        project.commit({"NEWS.md": "Fixed.\n"}, "Announce it", at="2026-02-12"),
    ]
    project.switch("main")
    project.unrelated = project.commit({"other.py": "x = 1\n"}, "Unrelated", at="2026-02-20")
    return project


def by_merge(project):
    return project.merge("topic", message="Merge pull request #7 from someone/topic")


def by_squash(project):
    project.git("merge", "--squash", "topic")
    return project.commit({}, "Correct the total (#7)", at="2026-03-01")


def by_rebase(project):
    return project.landed("cherry-pick", *project.own, at="2026-03-01")


def by_fast_forward(project):
    project.own = project.git("rev-list", "--reverse", f"{project.unrelated}..{by_rebase(project)}").split()
    return project.own[-1]


def by_fast_forward_after_taking_in_the_base(project):
    project.switch("topic")
    project.own.append(project.merge("main"))
    project.switch("main")
    return project.landed("merge", "--ff-only", "topic", at="2026-03-01")


@pytest.mark.parametrize(
    "land", [by_merge, by_squash, by_rebase, by_fast_forward, by_fast_forward_after_taking_in_the_base]
)
def test_the_pre_fix_commit_is_the_last_without_any_of_the_fix(project, land):
    fix = land(project)
    entry = project.entry(project.change(fix, 7, project.own))
    assert (entry.pre_fix_sha, entry.fix_sha) == (project.unrelated, fix)
    assert [site.path for site in entry.sites] == ["tool.py"]
    assert entry.tests == ["tests/test_tool.py"]


@pytest.mark.parametrize("land", [by_merge, by_squash, by_rebase])
def test_a_dump_need_not_list_the_pull_requests_commits(project, land):
    assert project.entry(project.change(land(project), 7)).pre_fix_sha == project.unrelated


def test_a_pull_request_merged_in_a_batch_keeps_its_own_merge(project):
    project.switch("batch", "main")
    own_merge = by_merge(project)
    project.commit({"other.py": "x = 2\n"}, "Another change", at="2026-03-01")
    project.switch("main")
    entry = project.entry(project.change(project.merge("batch"), 7, project.own))
    assert (entry.pre_fix_sha, entry.fix_sha) == (project.unrelated, own_merge)


def test_a_commit_of_a_pull_request_that_the_tracker_lacks_stands_for_all_of_it(project):
    fix = by_merge(project)
    entry = project.entry(project.change(project.own[-1]))
    assert (entry.pre_fix_sha, entry.fix_sha) == (project.unrelated, fix)


def test_a_pull_request_beats_its_own_commits_and_keeps_their_links(project):
    fix = by_merge(project)
    entry = project.entry(project.change(project.own[0]), project.change(fix, 7, project.own))
    assert entry.fix.url.endswith("/pull/7")
    assert entry.fix.how_linked == ["commit-message", "pr-body"]


def test_a_change_that_never_left_its_branch_is_no_fix(project):
    verdict = project.verdict(project.change(project.own[0], 7, project.own[:1]))
    assert verdict.rule == 3
    assert "neither the default branch nor a stable one" in verdict.reason


@pytest.mark.parametrize("sha", [None, "f" * 40, "--all"])
def test_a_fix_that_the_clone_does_not_have_fails_rule_4(project, sha):
    change = project.change(by_merge(project), 7).model_copy(update={"sha": sha})
    assert project.verdict(change).rule == 4
