"""Bug or not, and the guesses at class and severity."""

import pytest

from escapes.records.config import Product
from escapes.records.tracker import Change
from escapes.verify.failure import check_failure
from escapes.verify.guesses import guess_classes, guess_severity
from escapes.verify.rejection import Rejection
from support.projects import PRODUCT, day, make_issue


def is_bug(title="Totals", body="", fix="Change totals", labels=(), issue_type=None, **settings):
    issue = make_issue(title=title, body=body, labels=list(labels), issue_type=issue_type)
    change = Change(how_linked=["pr-body"], url="", sha=None, merged_at=day("2026-03-01"), title=fix)
    try:
        return bool(check_failure(issue, f"{title}\n\n{body}", change, Product(repo=PRODUCT, **settings)))
    except Rejection as rejection:
        assert rejection.rule == 2
        return False


@pytest.mark.parametrize("label", ["bug", "Type: Bug", "kind/bug", "C-bug", "🐛 bug", "defect", "regression"])
def test_bug_labels_are_believed(label):
    assert is_bug(labels=[label])


@pytest.mark.parametrize("label", ["enhancement", "type: feature request", "question", "docs", "not-a-bug"])
def test_other_labels_are_believed(label):
    assert not is_bug("It fails on an empty list", labels=[label])


def test_labels_that_only_look_alike_say_nothing():
    assert not is_bug(labels=["debugger"])
    assert is_bug("It fails on an empty list", labels=["feature: totals", "windows support", "docker"])


def test_the_issue_type_counts_as_a_label():
    assert is_bug(issue_type="Bug")
    assert not is_bug("It fails on an empty list", issue_type="Feature")


@pytest.mark.parametrize("fix", ["docs: mend a link", "docs(cart): name the target", "ci: use Python 3.12"])
def test_a_fix_filed_as_upkeep_outweighs_the_label_of_a_bug_form(fix):
    assert not is_bug("It fails", labels=["bug"], fix=fix)
    assert is_bug("It fails", labels=["bug"], fix="fix(test): count skipped tests")


def test_the_products_own_labels_come_first():
    assert is_bug("Add totals", labels=["Oops", "enhancement"], bug_labels=["oops"])
    assert not is_bug("It crashes", labels=["bug", "Upstream"], not_bug_labels=["upstream "])


@pytest.mark.parametrize(
    "issue",
    [
        {"title": "Crash on an empty list"},
        {"title": "The total is one short", "fix": "Fix the total"},
        {"title": "Totals", "body": "It fails:\n```\nKeyError: 'a'\n```"},
        {"title": "use-after-free in the parser", "fix": "Fix the parser"},
        {"title": "Remove leaves the row behind", "labels": ["bug"]},
        {"title": "Unused import warning for a used import", "labels": ["bug"]},
        {"title": "Compiler warning breaks the build with -Werror", "labels": ["bug"]},
        {"title": "It hangs on large files", "labels": ["bug", "performance"]},
    ],
)
def test_failures(issue):
    assert is_bug(**issue)


@pytest.mark.parametrize(
    "issue",
    [
        {"title": "Add a dark theme", "body": "The light one is not easy to read."},
        {"title": "How do I catch the error?"},
        {"title": "A new logo", "body": "The old link does not work, by the way."},
        {"title": "Support TOML", "body": "It would be nice.", "fix": "feat: TOML", "labels": ["bug"]},
        {"title": "Totals could be faster", "labels": ["bug", "performance"]},
        {
            "title": "[BUG] Unused function warnings",
            "body": "```\nf.c:1: warning: f [-Wunused-function]\n```",
        },
        {"title": "DeprecationWarning on import", "labels": ["bug"]},
        {"title": "Docs: wrong flag in the tutorial", "labels": ["bug"]},
        {"title": "Flaky test on Windows", "labels": ["bug"]},
        {"title": "Dead branch", "body": "A static analyser flagged it.", "labels": ["bug"]},
    ],
)
def test_things_that_are_not_failures(issue):
    assert not is_bug(**issue)


@pytest.mark.parametrize(
    ("words", "labels", "main", "severity"),
    [
        ("Segfault on an empty list", [], "crash", "medium"),
        ("Segfault on an empty list", ["priority: critical"], "crash", "high"),
        ("Totals\n\n```\nKeyError: 'a'\n```", [], "crash", "medium"),
        ("NameError after a typo in an amount", [], "crash", "medium"),
        ("The total is wrong\n\n```\nassert crash_count == 0\n```", [], "wrong-result", "medium"),
        ("Saving fails\n\nAll my changes are lost.", [], "lost-data", "high"),
        ("I can see another user's orders", [], "wrong-access", "high"),
        ("Cannot log in with a long name", [], "broken-flow", "high"),
        ("Misaligned columns", [], "wrong-result", "low"),
        ("Export hangs", ["low-level"], "broken-flow", "medium"),
    ],
)
def test_guesses(words, labels, main, severity):
    classes = guess_classes(words)
    assert (classes[0], guess_severity(words, labels, classes)) == (main, severity)
