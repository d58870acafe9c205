"""The stage as a whole: each rule, its errors, and what it stores."""

import pytest

from escapes.errors import InputError
from escapes.records.entry import Verification
from escapes.verify import evidence, running, workers
from escapes.verify.rules import Rules
from escapes.verify.stage import verify_product
from escapes.workspace.development import development_products
from escapes.workspace.files import read_record
from support.projects import BUGGY, FIXED, PRODUCT, Project, day, make_issue
from support.workspaces import make_workspace


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_fixed_bug_becomes_an_entry(project):
    fix = project.fix()
    verification = project.verify(make_issue(project.change(fix, 7), reactions=3, comments=2))
    [entry], [candidate] = verification.entries, verification.candidates
    assert (entry.id, entry.language, entry.classes) == ("acme/tool#1", "Python", ["wrong-result"])
    assert (entry.pre_fix_sha, entry.fix_sha, entry.introduced_sha) == (project.start, fix, project.start)
    assert [(site.path, site.lines, site.symbol) for site in entry.sites] == [("tool.py", (2, 2), "total")]
    assert (entry.issue.signal.reactions, entry.issue.signal.comments) == (3, 2)
    assert (candidate.accepted, candidate.live, candidate.entry_id) == (True, True, entry.id)
    assert verification.product.snapshot_sha == project.start
    assert read_record(project.workspace.verification(PRODUCT), Verification) == verification


@pytest.mark.parametrize(
    ("reporter", "as_users", "as_anyone"),
    [
        ({"author_association": "CONTRIBUTOR"}, None, None),
        ({"author_association": None, "author": None}, None, None),
        ({"author": "talbot"}, None, None),
        ({"author_association": "MEMBER"}, 1, None),
        ({"author_association": "CONTRIBUTOR", "author_merges": True}, 1, None),
        ({"author_is_bot": True}, 1, 1),
        ({"author": "release-bot"}, 1, 1),
    ],
)
def test_who_counts_as_a_user(tmp_path, reporter, as_users, as_anyone):
    for reporters, rule in [("users", as_users), ("anyone", as_anyone)]:
        project = Project(tmp_path / reporters, {"reporters": reporters})
        assert project.verdict(project.change(project.fix()), **reporter).rule == rule


def test_the_first_failed_rule_is_kept_and_so_is_the_fix(project):
    fix = project.fix()
    verification = project.verify(
        make_issue(number=1, labels=["question"], author_association="OWNER"),
        make_issue(project.change(fix), number=2, labels=["question"]),
        make_issue(number=3),
    )
    assert [(it.rule, it.fix_sha) for it in verification.candidates] == [(1, None), (2, fix), (3, None)]


@pytest.mark.parametrize("files", [{}, {"README.md": "Words.\n"}, {"tests/test_tool.py": "assert True\n"}])
def test_a_fix_must_change_the_products_source(project, files):
    assert project.verdict(project.change(project.commit(files, at="2026-03-01"))).rule == 4


def test_a_fault_that_came_after_the_report_did_not_escape(project):
    project.commit({"late.py": BUGGY.replace("total", "late").replace("sum", "max")}, at="2026-02-10")
    fix = project.commit({"late.py": FIXED.replace("total", "late").replace("sum", "max")}, at="2026-03-01")
    assert project.verdict(project.change(fix)).rule == 5


def test_a_fix_that_the_snapshot_holds_is_not_live(project):
    fix = project.fix(at="2025-12-01")
    assert project.entry(project.change(fix, 7, how_linked=["closing-reference"])).snapshot.live is False


def test_a_product_on_a_development_list_is_not_held_out(tmp_path):
    project = Project(tmp_path, development_lists=["dev.txt"])
    listed = "\ufeff# Tuned on\r\n\r\n  https://github.com/ACME/Tool.git  # since May\r\n"
    (tmp_path / "dev.txt").write_bytes(listed.encode())
    verdict = project.verdict(project.change(project.fix()))
    assert (verdict.rule, verdict.reason) == (6, "the product is on the development list dev.txt")


@pytest.mark.parametrize(
    ("text", "message"), [(None, "Can't read"), ("a/b\nacme tool\n", r"dev.txt, line 2")]
)
def test_a_development_list_that_cannot_be_read_is_an_error(tmp_path, text, message):
    workspace = make_workspace(tmp_path, development_lists=["dev.txt"])
    if text:
        (tmp_path / "dev.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        development_products(workspace)


@pytest.mark.parametrize("in_the_work_tree", [False, True])
def test_a_missing_blob_costs_only_the_issue_whose_fix_needs_it(project, in_the_work_tree):
    project.commit({"other.py": "x = 1\n"}, at="2025-07-01")
    good, bad = project.fix(), project.commit({"other.py": "x = 2\n"}, at="2026-03-02")
    blob = project.git("rev-parse", f"{bad}:other.py")
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    if not in_the_work_tree:
        (project.path / "other.py").unlink()
    found = project.verify(make_issue(project.change(good)), make_issue(project.change(bad), number=2))
    assert [it.rule for it in found.candidates] == [None, 4]
    assert found.candidates[1].reason == "the clone lacks the content of other.py, which its fix changes"


def test_an_error_of_ours_costs_one_issue_and_is_not_remembered(project, monkeypatch):
    change = project.change(project.fix())
    with monkeypatch.context() as patch:
        patch.setattr(evidence, "date_fault", lambda *_, **__: 1 / 0)
        assert project.verdict(change).reason == "Escapes failed to read its fix (ZeroDivisionError)"
    assert project.verdict(change).accepted


def test_a_repeat_reads_no_fix_again_unless_its_record_is_damaged(project, monkeypatch):
    issue = make_issue(project.change(project.fix()))
    first = project.verify(issue)
    with monkeypatch.context() as patch:
        patch.setattr(evidence, "fix_sites", None)
        assert project.verify(issue, make_issue(number=2)).entries == first.entries
    for path in project.workspace.cache.rglob("*.json"):
        path.write_text("{")
    assert project.verify(issue) == first


def test_a_repeat_judges_nothing_until_an_input_or_the_result_changes(tmp_path, monkeypatch):
    project = Project(tmp_path, development_lists=["dev.txt"])
    (tmp_path / "dev.txt").write_text("")
    fix = project.fix()
    issue = make_issue(project.change(fix))
    first = project.verify(issue)
    with monkeypatch.context() as patch:
        patch.delattr(Rules, "judge")
        assert project.verify(issue) == first
    project.workspace.verification(PRODUCT).write_text("{")
    assert project.verify(issue) == first
    (tmp_path / "dev.txt").write_text(PRODUCT)
    assert project.verify(issue).candidates[0].rule == 6
    project.git("revert", "--no-edit", fix, at="2026-03-02")
    assert project.verify(issue).candidates[0].rule == 3


def test_workers_give_the_same_bytes_in_another_folder(tmp_path, monkeypatch):
    def stored(name):
        project = Project(tmp_path / name)
        change = project.change(project.fix())
        project.verify(make_issue(change), make_issue(change, number=2, created_at=day("2026-02-02")))
        return project.workspace.verification(PRODUCT).read_bytes()

    alone = stored("alone")
    monkeypatch.setattr(workers, "_LEAST_SHARE", 1)
    monkeypatch.setattr(workers, "CORES", 2)
    monkeypatch.setattr(evidence, "fix_sites", None)
    assert stored("with workers") == alone


def test_a_snapshot_before_the_history_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no commit before 2020-01-01.*later snapshot"):
        Project(tmp_path, snapshot="2020-01-01").verify()


def test_a_clone_too_shallow_for_the_snapshot_is_refused(project):
    (project.path / ".git/shallow").write_text(f"{project.fix()}\n")
    with pytest.raises(InputError, match="--unshallow"):
        project.verify()


def test_a_tracker_must_be_mined_for_these_dates(project):
    product = project.workspace.product(PRODUCT)
    with pytest.raises(InputError, match="has not been mined"):
        verify_product(project.workspace, product, execute=False)
    project.mined()
    with pytest.raises(InputError, match="other dates"):
        verify_product(make_workspace(project.workspace.root, snapshot="2026-02-01"), product, execute=False)


CHECK = """\
import unittest
from tool import total

class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)
"""
OFFLINE = {"setup": "true", "test": "python3 -m unittest -v {tests}"}


def test_tests_that_show_the_bug_at_the_snapshot_overrule_history(tmp_path):
    project = Project(tmp_path, OFFLINE)
    project.commit({"tool.py": None}, at="2026-02-09")
    rewritten = "from functools import reduce\n\ntotal = lambda xs: reduce(int.__add__, xs, %d)\n"
    project.commit({"tool.py": rewritten % -1}, at="2026-02-10")
    fix = project.commit({"tool.py": rewritten % 0, "test_tool.py": CHECK}, at="2026-03-01")
    issue = make_issue(project.change(fix))
    assert not project.verify(issue).candidates[0].live
    [entry] = project.verify(issue, execute=True).entries
    assert (entry.executable, entry.snapshot.live, entry.snapshot.basis) == (True, True, "executed")


def test_an_error_while_running_tests_leaves_the_entry_to_history(project, monkeypatch):
    monkeypatch.setattr(running, "prove", lambda *_, **__: 1 / 0)
    [entry] = project.verify(make_issue(project.change(project.fix())), execute=True).entries
    assert (entry.executable, entry.snapshot.live, entry.snapshot.basis) == (False, True, "history")
    assert "ZeroDivisionError" in entry.proof.summary
