"""`escapes trace` and `escapes correct`."""

import json
from typing import get_args

import pytest
from click.testing import CliRunner

from escapes.cli.commands import correct
from escapes.cli.main import main
from escapes.records.entry import BugClass, Severity
from support.projects import Project, make_issue
from support.workspaces import make_workspace

SIGNED = ("--by", "qa", "--why", "Tried it")


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.sha = project.fix(files={"tests/test_tool.py": "assert True\n"})
    project.mined(make_issue(project.change(project.sha)))
    monkeypatch.chdir(tmp_path)
    return project


def escapes(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_trace_prints_one_array_and_writes_nothing(project, tmp_path):
    before = contents(tmp_path)
    done = escapes(
        "trace", project.path / "tests", project.sha[:8], "HEAD", "--snapshot", "2026-01-01", "--json"
    )
    first, second = json.loads(done.stdout)
    assert first == second
    assert (first["fixSha"], first["preFixSha"]) == (project.sha, project.start)
    assert (first["introducedSha"], first["introducedAt"]) == (project.start, "2025-06-01T12:00:00Z")
    assert [(site["path"], site["symbol"]) for site in first["sites"]] == [("tool.py", "total")]
    assert (first["tests"], first["executable"]) == (["tests/test_tool.py"], False)
    assert (first["snapshot"]["live"], first["snapshot"]["basis"]) == (True, "history")
    assert contents(tmp_path) == before


def test_trace_without_a_snapshot_cannot_tell(project):
    lines = escapes("trace", project.path, project.sha).stdout.splitlines()
    assert "site        tool.py:2-2 total" in lines
    assert lines[-1].startswith("live        can't tell")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["abc123"], "'abc123' is not a commit"),
        (["HEAD~1"], "is the first commit"),
        (["HEAD", "--snapshot", "soon"], "is not a date"),
        (["HEAD", "--snapshot", "2001-01-01"], "choose a later snapshot"),
    ],
)
def test_trace_refuses_bad_input(project, args, message):
    done = escapes("trace", project.path, *args)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_trace_needs_a_repository(tmp_path):
    done = escapes("trace", tmp_path, "HEAD")
    assert done.exit_code == 2
    assert "is not a git repository" in done.stderr


def test_corrections_apply_in_order_and_show_on_the_entry(project):
    escapes("correct", "acme/tool#1", "--class", "crash", "--severity", "low", *SIGNED)
    escapes("correct", "https://github.com/Acme/Tool/issues/1", "--severity", "HIGH", "--live", "no", *SIGNED)
    entry = project.entry(project.change(project.sha))
    assert (entry.classes, entry.severity, entry.snapshot.live) == (["crash"], "high", False)
    assert entry.snapshot.why == "corrected by qa: Tried it"
    assert [it.by for it in entry.corrections] == ["qa", "qa"]


def test_a_ruling_on_bug_or_not_beats_the_labels(project):
    change = project.change(project.sha)
    escapes("correct", "acme/tool#1", "--not-bug", *SIGNED)
    assert project.verdict(change).reason == "qa ruled it not a bug (Tried it)"
    escapes("correct", "acme/tool#1", "--bug", *SIGNED)
    assert project.verdict(change, labels=["question"]).accepted


def test_a_correction_of_live_holds_only_for_its_snapshot(project, tmp_path):
    escapes("correct", "acme/tool#1", "--live", "no", *SIGNED)
    project.workspace = make_workspace(tmp_path, snapshot="2026-01-15", products=[{"repo": "acme/tool"}])
    assert project.entry(project.change(project.sha)).snapshot.live is True


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["acme/tool#1", *SIGNED], "nothing to correct"),
        (["acme/tool#2", "--bug", *SIGNED], "check the number"),
        (["acme/other#1", "--bug", *SIGNED], "is not in escapes.toml"),
        (["acme/tool", "--bug", *SIGNED], "is not an issue"),
        (["acme/tool#1", "--bug", "--by", " ", "--why", "So"], "who made it"),
    ],
)
def test_correct_refuses_bad_input(project, args, message):
    done = escapes("correct", *args)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not project.workspace.corrections.exists()


def test_correct_offers_every_class_and_severity():
    offered = {option.name: getattr(option.type, "choices", None) for option in correct.command.params}
    assert (offered["classes"], offered["severity"]) == (get_args(BugClass), get_args(Severity))
