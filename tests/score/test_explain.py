import pytest

from escapes.errors import InputError
from escapes.score.explain import explain
from escapes.sets.assemble import assemble
from support.cli import escapes
from support.sets import verified_workspace
from support.studies import Study, candidate, verdict
from support.workspaces import make_entry, make_workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    entries = [
        make_entry(also_reported=[5], corrections=[{"by": "a-reviewer", "why": "It loses data."}]),
        make_entry(number=2, live=False),
    ]
    others = [
        candidate(issue=5, entry_id="acme/tool#1"),
        candidate(issue=6, accepted=False, rule=1, reason="a bot \x1b[2Jreported it", entry_id=None),
    ]
    study = Study(tmp_path_factory.mktemp("study"), entries, others, until="2026-09-01")
    study.catching(1)
    study.catching(repeat=2)
    study.match(study.run(hits=1, arm="near"), [verdict(1, "unjudged", ("acme/tool#1", "located", False))])
    study.run(arm="unmatched")
    return study.workspace


@pytest.mark.parametrize(
    ("issue", "expected"),
    [
        ("acme/tool#1", "In set test. Reason: passes the six rules Live at the snapshot"),
        ("acme/tool#1", "repeat 1: caught (executed) by finding f1: A finding repeat 2: missed"),
        ("acme/tool#1", "near (label first, snapshot mode) repeat 1: missed, though a finding points"),
        ("acme/tool#1", "unmatched (label first, snapshot mode) repeat 1: undecided"),
        ("acme/tool#1", "by a-reviewer: It loses data."),
        ("https://github.com/Acme/Tool/issues/2", "Not live at the snapshot"),
        ("acme/tool#5", "It shares its fix with acme/tool#1"),
        ("acme/tool#6", "Out of set test: it fails rule 1 (a user reported it)"),
        ("acme/tool#99", "reported from 2026-01-01 00:00 and before 2026-09-01 00:00 UTC"),
    ],
)
def test_it_says_why_an_issue_is_in_or_out_and_who_caught_it(workspace, issue, expected):
    assert expected in " ".join(" ".join(explain(workspace, issue)).split())


@pytest.mark.parametrize(
    ("issue", "expected"), [("acme/tool", "not an issue"), ("acme/x#1", "not in escapes")]
)
def test_bad_input_is_named(workspace, issue, expected):
    with pytest.raises(InputError, match=expected):
        explain(workspace, issue)


def test_the_command_prints_an_issues_words_as_text(workspace):
    printed = escapes(workspace.root, "explain", "acme/tool#6").stdout
    assert "reported it" in printed
    assert "\x1b" not in printed


def test_it_follows_a_set_from_nothing_to_its_caps(tmp_path):
    with pytest.raises(InputError, match="escapes build"):
        explain(make_workspace(tmp_path), "acme/tool#2")
    workspace = verified_workspace(
        tmp_path, [make_entry(), make_entry(number=2, live=False)], max_per_product=1
    )
    assert "not assembled yet" in " ".join(explain(workspace, "acme/tool#2"))
    assemble(workspace)
    said = " ".join(explain(workspace, "acme/tool#2"))
    assert "Out of set test" in said
    assert "max_per_product" in said
