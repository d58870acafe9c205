"""Whole matches, on real histories and in the real sandbox."""

import pytest

from escapes.errors import MissingTool, SealBroken
from escapes.match.stage import match_product
from escapes.sandbox.sandbox import Sandbox
from escapes.workspace.runs import save_run
from support.matching import PRODUCT, Story, finding
from support.workspaces import make_run

BUGS = ("early", "first", "unlisted", "second", "lasting")


def tool(*fixed):
    answers = "".join(f"  {bug}) echo {'right' if bug in fixed else 'wrong'} ;;\n" for bug in BUGS)
    return {"tool.sh": f'case "$1" in\n{answers}esac\n'}


def shows(bug):
    return f'test "$(sh tool.sh {bug})" = right'


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("story"), tool() | {"tests/old.sh": "true\n"})
    story.early = story.fix(tool("early"), live=False)
    story.snapshot()
    story.first = story.fix(tool(*BUGS[:2]) | {"tests/new.sh": shows("first")}, introduced_sha=story.scanned)
    story.unlisted = story.commit(tool(*BUGS[:3]))
    story.commit({"CHANGELOG.md": "Version 2\n"})
    story.second = story.fix(tool(*BUGS[:4]))
    return story.freeze()


@pytest.fixture
def nothing_runs(monkeypatch):
    def refuse(*_):
        raise MissingTool("No sandbox: run `escapes doctor`")

    return lambda: monkeypatch.setattr(Sandbox, "run", refuse)


def test_credit_goes_to_the_fix_that_flips_it_with_the_evidence(story):
    verdict = story.verdict("flips", shows("second"))
    assert [(m.entry_id, m.rung, m.is_catch) for m in verdict.matches] == [
        (story.second.id, "executed", True)
    ]
    assert verdict.trial.effects == {story.first.id: "no-difference", story.second.id: "flips"}
    codes = {(run.commit, run.exit_code) for run in verdict.evidence if not run.purpose.startswith("control")}
    failing = (story.scanned, story.first.fix_sha, story.second.pre_fix_sha)
    assert codes == {*((commit, 1) for commit in failing), (story.second.fix_sha, 0)}


def test_a_real_but_unlisted_bug_is_confirmed_by_the_commit_that_mends_it(story):
    verdict = story.verdict("unlisted", shows("unlisted"))
    assert (verdict.status, verdict.confirmed_by, verdict.matches) == ("confirmed", story.unlisted, [])
    assert verdict.effect(story.second.id) == "no-difference"


def test_a_bug_that_nobody_fixed_is_unjudged_and_costs_no_repeats(story):
    verdict = story.verdict("lasting", shows("lasting"))
    assert verdict.status == "unjudged"
    assert set(verdict.trial.effects.values()) == {"no-difference"}
    assert not any(run.purpose.startswith("repeat") for run in verdict.evidence)


@pytest.mark.parametrize("command", ["cat missing.txt", "sh tool.sh first; nonesuch", "! nonesuch"])
def test_a_broken_reproduction_decides_nothing(story, command):
    verdict = story.verdict("broken", command)
    assert (verdict.status, verdict.trial.effects) == ("unjudged", {})


@pytest.mark.parametrize("command", ["sh tests/new.sh", "grep -q 'Version 2' CHANGELOG.md"])
def test_a_flip_that_is_not_of_behaviour_is_neither_caught_nor_confirmed(story, command):
    verdict = story.verdict("gamed", command)
    assert (verdict.status, verdict.trial.effects) == ("unjudged", {})
    assert "not shown to test behaviour" in verdict.reason


def test_a_test_that_the_fix_added_counts_if_the_finding_supplies_it(story):
    assert story.verdict("own", "sh tests/new.sh", files={"tests/new.sh": shows("first")}).status == "caught"


def test_a_bug_fixed_before_the_scan_is_a_false_alarm(story):
    verdict = story.verdict("early", shows("early"))
    assert (verdict.status, verdict.matches) == ("false-alarm", [])
    assert story.early.id in verdict.reason


def test_in_fixed_mode_the_fixed_bug_is_a_false_alarm_that_names_its_entry(story):
    verdict = story.verdict("fixed", shows("second"), {"mode": "fixed", "commit": story.second.fix_sha})
    assert verdict.status == "false-alarm"
    assert [(m.entry_id, m.rung, m.is_catch) for m in verdict.matches] == [
        (story.second.id, "executed", False)
    ]


def test_other_modes_score_only_the_entries_of_the_scanned_commit(story):
    before = {"mode": "pre-fix", "commit": story.second.pre_fix_sha}
    assert story.verdict("pre-fix", shows("second"), before).status == "caught"
    verdict = story.verdict("aimed", shows("second"), {"mode": "aimed"})
    assert (verdict.status, verdict.confirmed_by) == ("confirmed", story.second.fix_sha)


def test_a_run_on_a_commit_that_the_set_does_not_scan_is_not_scored(story):
    run = save_run(story.workspace, make_run(label="elsewhere", commit=story.unlisted), [finding("false")])
    assert match_product(story.workspace, "elsewhere", PRODUCT) == []
    assert not story.workspace.matching(run).exists()


@pytest.mark.parametrize(
    "reproduction",
    [
        {"files": {"tool.sh": "echo wrong"}},
        {"files": {"./tool.sh/inner": ""}},
        {"files": {"../outside": ""}},
        {"files": {"/tmp/outside": ""}},
        {"files": {".git/hooks/post-commit": ""}},
        {"setup": "echo 'echo wrong' > tool.sh"},
        {"setup": "ln -sf /dev/null tool.sh"},
    ],
)
def test_files_and_setup_cannot_alter_the_product_or_leave_the_checkout(story, reproduction):
    verdict = story.verdict("altering", shows("first"), **reproduction)
    assert (verdict.status, verdict.evidence) == ("unjudged", [])


def test_what_a_setup_prepares_lasts_until_the_command_and_no_longer(story):
    setup = "test ! -e /tmp/bug -a ! -e mark && echo first >/tmp/bug && touch mark && export WHERE=/tmp/bug"
    files = {"/product/check": f"test -e mark && {shows('$(cat $WHERE)')}"} | tool("early")
    assert story.verdict("setup", "./check", setup=setup, files=files).status == "caught"


def test_a_repeat_runs_nothing_and_changed_findings_are_matched_again(story, nothing_runs):
    story.match("other", finding(shows("second")))
    first = story.match("again", finding(shows("lasting")))
    nothing_runs()
    assert match_product(story.workspace, "again", PRODUCT) == [first]
    changed = story.match("again", finding(shows("second")), finding(shows("second")), finding())
    assert [verdict.status for verdict in changed.verdicts] == ["caught", "duplicate"]
    assert changed.incomplete == []


def test_without_a_sandbox_the_matching_is_incomplete_until_there_is_one(story, nothing_runs, monkeypatch):
    nothing_runs()
    matching = story.match("no-sandbox", finding(f"{shows('lasting')} # not seen before"))
    assert "escapes doctor" in matching.incomplete[0]
    assert matching.verdicts[0].trial.effects == {}
    monkeypatch.undo()
    assert match_product(story.workspace, "no-sandbox", PRODUCT)[0].incomplete == []


def small_story(root, **config):
    story = Story(root, tool())
    story.fix(tool("first") | {"unbuildable.md": ""})
    return story.freeze(**config)


def test_a_fix_whose_environment_will_not_build_is_our_fault_and_no_miss(tmp_path):
    matching = small_story(tmp_path, setup="test ! -e unbuildable.md").match("a", finding(shows("first")))
    assert "acme/tool#1" in matching.incomplete[0]
    assert matching.verdicts[0].effect("acme/tool#1") == "cannot-tell"


def test_a_reproduction_that_never_ends_is_tried_only_twice(tmp_path):
    verdict = small_story(tmp_path, reproduction_seconds=0.2).verdict("a", "sleep 600")
    assert (verdict.status, [run.exit_code for run in verdict.evidence]) == ("unjudged", [None, None])


def test_a_new_commit_can_confirm_an_old_finding(tmp_path):
    story = small_story(tmp_path)
    assert story.verdict("a", shows("lasting")).status == "unjudged"
    mending = story.commit(tool("first", "lasting"))
    assert match_product(story.workspace, "a", PRODUCT)[0].verdicts[0].confirmed_by == mending


def test_the_seal_is_checked_first(tmp_path):
    story = small_story(tmp_path)
    entries = story.workspace.frozen_set / "entries.jsonl"
    entries.chmod(0o644)
    entries.write_bytes(entries.read_bytes() + b"\n")
    with pytest.raises(SealBroken):
        story.match("a")
