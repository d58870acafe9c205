from hypothesis import given, settings
from hypothesis import strategies as st

from escapes.match.assign import assign
from escapes.records.matching import Observation, Trial

BUGS = ["a", "b", "c"]


def seen(rank, located=(), result="fails", mended_by=None, **effects):
    trial = Trial(result=result, reason="", effects=effects, mended_by=mended_by) if effects else None
    return Observation(rank=rank, finding_id=f"f{rank}", located=list(located), trial=trial)


def summary(verdicts):
    return [(each.status, [(m.entry_id, m.rung) for m in each.matches if m.is_catch]) for each in verdicts]


def test_a_vague_finding_beside_three_bugs_catches_one_and_prefers_the_one_it_points_to():
    verdicts = assign([seen(1, located=["b"])], BUGS, judged={(1, bug): True for bug in BUGS})
    assert summary(verdicts) == [("caught", [("b", "judged")])]


def test_the_earlier_of_two_findings_is_the_catch():
    verdicts = assign([seen(2, a="flips"), seen(1, a="flips")], BUGS)
    assert summary(verdicts) == [("caught", [("a", "executed")]), ("duplicate", [])]


def test_the_higher_rung_wins_over_the_earlier_rank():
    verdicts = assign([seen(1), seen(2, a="flips")], BUGS, judged={(1, "a"): True})
    assert summary(verdicts) == [("duplicate", []), ("caught", [("a", "executed")])]


def test_a_location_is_never_a_catch():
    (verdict,) = assign([seen(1, located=["a"])], BUGS)
    assert verdict.status == "unjudged"
    assert [(match.rung, match.is_catch) for match in verdict.matches] == [("located", False)]


def test_the_judge_decides_only_where_execution_cannot_tell():
    findings = [seen(1, a="no-difference"), seen(2, b="cannot-tell")]
    verdicts = assign(findings, BUGS, judged={(1, "a"): True, (2, "b"): True})
    assert summary(verdicts) == [("unjudged", []), ("caught", [("b", "judged")])]


def test_a_ruling_beats_execution_both_ways():
    findings = [seen(1, mended_by="fix", a="flips"), seen(2, result="passes", a="no-difference")]
    verdicts = assign(findings, BUGS, ruled={(1, "a"): False, (2, "a"): True})
    assert summary(verdicts) == [("confirmed", []), ("caught", [("a", "ruled")])]
    assert verdicts[0].confirmed_by == "fix"


def test_naming_a_bug_that_is_already_fixed_is_a_false_alarm():
    verdicts = assign([seen(1), seen(2)], ["a"], ["a", "b"], judged={(1, "a"): True, (2, "b"): True})
    assert summary(verdicts) == [("false-alarm", []), ("false-alarm", [])]
    assert [[match.entry_id for match in each.matches] for each in verdicts] == [["a"], []]


EFFECTS = st.dictionaries(st.sampled_from(BUGS), st.sampled_from(["flips", "no-difference", "cannot-tell"]))
ANSWERS = st.dictionaries(st.tuples(st.integers(1, 5), st.sampled_from(BUGS)), st.booleans())


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(EFFECTS, max_size=5), ANSWERS, ANSWERS)
def test_nothing_counts_twice_and_verdicts_can_be_assigned_again(effects, judged, ruled):
    findings = [seen(rank, **each) for rank, each in enumerate(effects, 1)]
    verdicts = assign(findings, BUGS, judged=judged, ruled=ruled)
    caught = [entry for _, catches in summary(verdicts) for entry, _ in catches]
    assert len(caught) == len(set(caught))
    assert all(len(catches) == (status == "caught") for status, catches in summary(verdicts))
    assert assign(assign(findings, BUGS), BUGS, judged=judged, ruled=ruled) == verdicts
