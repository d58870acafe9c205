"""Which of an issue's changes is the fix."""

import pytest

from support.projects import BUGGY, FIXED, URL, Project, day, make_issue

STABLE = ["pr-body", "stable-branch"]


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.git("branch", "1.x")
    project.commit({"other.py": "x = 1\n"}, at="2026-01-10")
    return project


def on_stable(project, *commits):
    project.switch("1.x")
    shas = [project.commit(files, message, at=at) for files, message, at in commits]
    project.switch("main")
    return shas


def revert(project, sha, at):
    return project.landed("revert", "--no-edit", sha, at=at)


@pytest.mark.parametrize("backported", ["2026-02-20", "2026-03-05"])
def test_a_backport_does_not_displace_the_fix(project, backported):
    [backport] = on_stable(project, ({"tool.py": FIXED}, "[1.x] Fix the total", backported))
    fix = project.fix()
    project.merge("1.x", at="2026-03-06")
    entry = project.entry(project.change(backport, 8, how_linked=STABLE), project.change(fix, 7))
    assert entry.fix_sha == fix
    assert entry.fix.how_linked == ["pr-body"]


def test_a_fix_only_on_a_stable_branch_counts(project):
    [fix] = on_stable(project, ({"tool.py": FIXED}, "Fix the total", "2026-03-01"))
    entry = project.entry(project.change(fix, 7, how_linked=STABLE))
    assert (entry.pre_fix_sha, entry.fix_sha, entry.snapshot.live) == (project.start, fix, True)


@pytest.mark.parametrize("pull", [7, None])
@pytest.mark.parametrize("only_the_sync_is_linked", [False, True])
def test_a_sync_of_branches_does_not_displace_the_fix_that_it_carries(project, pull, only_the_sync_is_linked):
    carried = on_stable(
        project,
        ({"tool.py": FIXED}, "Fix the total\n\nFixes #1", "2026-03-01"),
        ({"third.py": "y = 1\n"}, "Fix something else\n\nFixes #11", "2026-03-02"),
    )
    merge = project.merge("1.x", at="2026-03-03", message="Merge pull request #9 from acme/1.x")
    changes = [project.change(merge, 9, carried, title="Merge 1.x into main")]
    if not only_the_sync_is_linked:
        changes.append(project.change(carried[0], pull, how_linked=STABLE))
    entry = project.entry(*changes)
    assert (entry.pre_fix_sha, entry.fix_sha) == (project.start, carried[0])


def test_a_bare_commit_merged_up_alone_is_placed_on_the_default_branch(project):
    before = project.git("rev-parse", "HEAD")
    fix, _ = on_stable(
        project, ({"tool.py": FIXED}, "Fix", "2026-03-01"), ({"NEWS.md": "Fixed.\n"}, "News", "2026-03-02")
    )
    merge = project.merge("1.x", at="2026-03-03")
    entry = project.entry(project.change(fix))
    assert (entry.pre_fix_sha, entry.fix_sha) == (before, merge)


def test_a_reverted_fix_did_not_stay_in_though_the_revert_names_the_issue_too(project):
    fix = project.fix(message="Fix #1")
    undone = revert(project, fix, "2026-03-02")
    verdict = project.verdict(project.change(fix), project.change(undone))
    assert (verdict.rule, verdict.reason) == (3, f"commit {fix[:10]} was reverted by {undone[:10]}")


@pytest.mark.parametrize("message", ['Revert "Fix the total (#7)" (#8)', "Undo it\n\nReverts acme/tool#7"])
def test_a_revert_may_name_only_the_pull_request(project, message):
    fix = project.fix()
    project.commit({"tool.py": BUGGY}, message, at="2026-03-02")
    assert "was reverted" in project.verdict(project.change(fix, 7)).reason


def test_a_fix_whose_revert_was_reverted_stayed_in(project):
    fix = project.fix()
    revert(project, revert(project, fix, "2026-03-02"), "2026-03-03")
    assert project.entry(project.change(fix, 7)).fix_sha == fix


def test_a_revert_on_a_stable_branch_leaves_the_fix_in(project):
    fix = project.fix()
    project.switch("2.x", "main")
    revert(project, fix, "2026-03-02")
    project.switch("main")
    assert project.verdict(project.change(fix, 7)).accepted


def test_a_revert_can_itself_be_the_fix(project):
    culprit = project.commit({"other.py": "x = 2\n"}, at="2026-01-20")
    entry = project.entry(project.change(revert(project, culprit, "2026-03-01")))
    assert (entry.introduced_sha, entry.snapshot.live) == (culprit, False)


def test_a_second_fix_is_the_fix_and_the_fault_is_dated_from_the_first(project):
    first = project.commit({"tool.py": BUGGY.replace("- 1", "+ 1")}, at="2026-02-10")
    second = project.fix()
    entry = project.entry(
        project.change(first, 7), project.change(second, 8), reopened_at=[day("2026-02-11")]
    )
    assert (entry.pre_fix_sha, entry.fix_sha) == (first, second)
    assert (entry.introduced_sha, entry.snapshot.live) == (project.start, True)


def test_a_follow_up_does_not_displace_the_change_that_closed_the_issue(project):
    fix = project.fix()
    later = project.commit({"other.py": "x = 3\n"}, at="2026-03-09")
    entry = project.entry(project.change(fix, 7), project.change(later, 8), closed_at=day("2026-03-01"))
    assert entry.fix_sha == fix


def test_a_change_to_tests_alone_does_not_displace_the_fix(project):
    fix = project.fix()
    tests = project.commit({"tests/test_tool.py": "assert True\n"}, at="2026-03-02")
    assert project.entry(project.change(fix, 7), project.change(tests, 8)).fix_sha == fix


def test_bare_commits_in_a_row_are_one_fix(project):
    before = project.git("rev-parse", "HEAD")
    shas = [project.fix(), project.commit({"other.py": "x = 3\n"}, at="2026-03-02")]
    entry = project.entry(*map(project.change, shas))
    assert (entry.pre_fix_sha, entry.fix_sha) == (before, shas[1])


def test_an_issue_reopened_after_its_only_fix_was_not_fixed_by_it(project):
    verdict = project.verdict(project.change(project.fix(), 7), reopened_at=[day("2026-03-04")])
    assert verdict.rule == 3
    assert "reopened" in verdict.reason


def test_words_written_before_the_report_do_not_link(project):
    assert project.verdict(project.change(project.fix(at="2026-01-20"))).rule == 3


def test_issues_that_share_a_fix_are_one_entry_led_by_the_original(project):
    change = project.change(project.fix(), 7)
    verification = project.verify(
        make_issue(change, number=1, duplicate_of=f"{URL}/issues/2"),
        make_issue(change, number=2, created_at=day("2026-02-02")),
        make_issue(change, number=3, created_at=day("2026-02-03")),
    )
    assert [(entry.id, entry.also_reported) for entry in verification.entries] == [("acme/tool#2", [1, 3])]
    assert [(it.accepted, it.entry_id) for it in verification.candidates] == [(True, "acme/tool#2")] * 3


def test_a_duplicate_of_a_report_outside_the_window_is_left_out(project):
    verdict = project.verdict(project.change(project.fix(), 7), number=50, duplicate_of=f"{URL}/issues/2")
    assert (verdict.rule, verdict.reason) == (3, f"it was closed as a duplicate of {URL}/issues/2")


@pytest.mark.parametrize(("closed", "rule"), [("2026-02-15", None), ("2026-03-15", 3)])
def test_not_planned_holds_unless_a_fix_came_later(project, closed, rule):
    change = project.change(project.fix(), 7)
    assert project.verdict(change, state_reason="not_planned", closed_at=day(closed)).rule == rule
