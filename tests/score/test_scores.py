import pytest

from escapes.database.query import query
from escapes.score.stage import score_label
from support.studies import Study, catch, verdict
from support.workspaces import make_entry


def blocks(study):
    return {block.arm: block for block in score_label(study.workspace, "first").blocks}


def parts(block, dimension):
    return {part.value: (part.caught, part.bugs) for part in block.breakdowns if part.dimension == dimension}


def test_recall_is_the_mean_of_the_repeats_and_not_their_union(tmp_path):
    study = Study(tmp_path)
    study.catching(1, 2, cost_usd=4)
    study.catching(3, repeat=2, cost_usd=2)
    block = blocks(study)["tool"]
    assert (block.bugs, block.caught, block.recall) == (4, 1.5, 0.375)
    assert (block.cost_usd, block.usd_per_catch) == (3, 2)
    assert [(each.caught, each.recall, each.cost_usd) for each in block.repeats] == [
        (2, 0.5, 4),
        (1, 0.25, 2),
    ]
    grid = [(cell.entry_id[-1], cell.repeat, cell.rank) for cell in block.outcomes if cell.caught]
    assert (grid, len(block.outcomes)) == ([("1", 1, 1), ("2", 1, 2), ("3", 2, 1)], 8)


def test_live_bugs_are_pooled_across_products_and_broken_down(tmp_path):
    other = {"product": "acme/app", "language": "Go", "direction": "A"}
    entries = [make_entry(number=number) for number in (1, 2, 3)]
    entries += [make_entry(number=4, live=False), make_entry(number=5, live=None)]
    entries += [make_entry(**other, classes=["lost-data", "crash"], severity="high")]
    study = Study(tmp_path, entries)
    study.match(study.run(hits=3), [catch(1, "acme/tool#4"), catch(3, "acme/tool#1", "judged")])
    study.catching(1, product="acme/app")
    study.catching(1, product="acme/dropped", cost_usd=100)
    block = blocks(study)["tool"]
    assert (block.bugs, block.recall, block.cost_usd) == (4, 0.5, 0)
    assert parts(block, "product") == {"acme/app": (1, 1), "acme/tool": (1, 3)}
    assert parts(block, "class") == {"lost-data": (1, 1), "crash": (1, 3)}
    assert parts(block, "severity") == {"high": (1, 1), "medium": (1, 3)}
    assert parts(block, "language") == {"Go": (1, 1), "Python": (1, 3)}
    assert parts(block, "direction") == {"A": (1, 1), "B": (1, 3)}
    assert parts(block, "rung") == {"executed": (1, 4), "judged": (1, 4), "ruled": (0, 4)}
    assert [(each.k, each.caught) for each in block.recall_at_k] == [(k, 1 + (k >= 3)) for k in range(1, 11)]


def test_a_run_that_crashed_or_reached_a_limit_stays_in_the_denominator(tmp_path):
    study = Study(tmp_path)
    study.catching(1, 2, status="capped")
    for repeat, status in enumerate(["crashed", "timed-out", "bad-answer"], 2):
        study.catching(repeat=repeat, status=status)
    block = blocks(study)["tool"]
    assert (block.complete, block.recall, block.crashed_runs, block.stopped_runs) == (True, 0.125, 2, 2)


def test_statuses_are_counted_and_a_located_bug_is_no_catch(tmp_path):
    study = Study(tmp_path)
    verdicts = [
        catch(1, "acme/tool#1"),
        verdict(2, "duplicate", ("acme/tool#1", "executed", False)),
        verdict(3, "confirmed", ("acme/tool#1", "located", False)),
        verdict(4, "false-alarm"),
        verdict(5, "unjudged", ("acme/tool#2", "located", False)),
        verdict(6, "unjudged", ("acme/tool#2", "located", False)),
    ]
    chances = {f"acme/tool#{number}": 0.25 for number in (1, 2, 3, 4)}
    study.match(study.run(hits=50, unlimited=True), verdicts, located_by_chance=chances)
    block = blocks(study)["tool"]
    assert (block.caught, block.duplicates, block.confirmed, block.false_alarms) == (1, 1, 1, 1)
    assert (block.hits, block.unjudged, block.unlimited) == (50, 46, True)
    assert (block.located, block.located_by_chance) == (1, 0.75)


def test_one_import_or_one_unknown_cost_marks_the_whole_arm(tmp_path):
    study = Study(tmp_path, [make_entry(), make_entry("acme/app")])
    study.catching(1, cost_usd=3, cap_usd=5)
    study.catching(1, product="acme/app", source="imported", cost_usd=None)
    block = blocks(study)["tool"]
    assert (block.source, block.cap_usd, block.cost_usd, block.usd_per_catch) == (
        "imported",
        None,
        None,
        None,
    )


def test_bugs_from_before_the_training_cutoff_are_flagged_and_left_out(tmp_path):
    late = make_entry(number=3)
    late = late.model_copy(update={"issue": late.issue.model_copy(update={"created_at": late.fix.merged_at})})
    study = Study(tmp_path, [make_entry(number=1), make_entry(number=2), late])
    study.catching(1, 2, training_cutoff="2026-02-15T00:00:00Z")
    study.catching(1, arm="unknown")
    scored = blocks(study)
    assert parts(scored["tool"], "cutoff") == {"before": (2, 2), "after": (0, 1)}
    assert [cell.before_cutoff for cell in scored["tool"].outcomes] == [True, True, False]
    assert parts(scored["unknown"], "cutoff") == {}
    rows = query(study.workspace, "SELECT recall_after_cutoff FROM leaderboard ORDER BY arm")
    assert [row["recall_after_cutoff"] for row in rows] == [0, None]


def test_other_modes_are_scored_apart_each_bug_at_its_own_commit(tmp_path):
    entries = [make_entry(number=1), make_entry(number=2, live=False)]
    study = Study(tmp_path, entries)
    study.catching(1, 2, mode="pre-fix", commit=entries[0].pre_fix_sha)
    study.catching(1, mode="pre-fix", commit=entries[1].pre_fix_sha)
    block = blocks(study)["tool"]
    assert (block.mode, block.bugs, block.caught) == ("pre-fix", 2, 1)
    assert query(study.workspace, "FROM leaderboard") == []


def test_a_fixed_bug_is_clean_only_if_the_arm_answered_and_did_not_report_it(tmp_path):
    entries = [make_entry(number=number) for number in (1, 2, 3, 4)]
    study = Study(tmp_path, entries)
    answers = [
        ("finished", [verdict(1, "false-alarm", ("acme/tool#1", "judged", False))]),
        ("finished", [verdict(1, "unjudged", ("acme/tool#2", "located", False))]),
        ("finished", []),
        ("crashed", []),
    ]
    for entry, (status, verdicts) in zip(entries, answers, strict=True):
        study.match(study.run(hits=1, mode="fixed", commit=entry.fix_sha, status=status), verdicts)
    block = blocks(study)["tool"]
    cases = block.negative_cases
    assert (cases.cases, cases.clean, cases.flagged, cases.clean_share) == (4, 2, 1, 0.5)
    assert (block.recall, block.rank, block.complete) == (None, None, True)


def test_the_judge_is_held_against_execution_and_rulings(tmp_path):
    def pair(rank, votes, same, **known):
        votes = [{"judge": "j", "same": vote, "reason": ""} for vote in votes]
        return {"rank": rank, "entry_id": "acme/tool#1", "votes": votes, "same": same, **known}

    study = Study(tmp_path)
    pairs = [
        pair(1, [True, True], True, executed=True, ruled=False),
        pair(2, [True, True, False], True, executed=False),
        pair(3, [False, None], False, executed=False),
        pair(4, [None], None, executed=True),
    ]
    study.match(study.run(hits=4, hashes={"prompt": "p"}), judged=pairs, judge_hash="j")
    study.catching(arm="unjudged")
    scored = blocks(study)
    judge = scored["tool"].judge_agreement
    assert judge.agreement_with_execution == pytest.approx(2 / 3)
    assert (judge.agreement_with_rulings, judge.disagreement, judge.undecided) == (0, 0.25, 1)
    assert {each.part: each.hash for each in scored["tool"].versions} == {
        "prompt": "p",
        "matcher": "matcher",
        "judge": "j",
    }
    assert scored["unjudged"].judge_agreement is None


def test_arms_that_the_data_cannot_separate_share_a_rank(tmp_path):
    study = Study(tmp_path, [make_entry(number=number) for number in range(1, 41)])
    for arm, catches in {"none": 0, "five": 5, "six": 6}.items():
        study.catching(*range(1, catches + 1), arm=arm)
    study.catching(*range(1, 41), arm="another", label="second")
    assert [(block.arm, block.rank, block.tied_with) for block in blocks(study).values()] == [
        ("six", 1, ["five"]),
        ("five", 1, ["none", "six"]),
        ("none", 2, ["five"]),
    ]


def test_a_lead_won_in_one_product_of_several_is_a_tie(tmp_path):
    products = [f"acme/p{number}" for number in range(4)]
    study = Study(tmp_path, [make_entry(product, number) for product in products for number in range(1, 9)])
    for product in products:
        study.catching(product=product, arm="none")
        study.catching(1, 2, product=product, arm="spread")
        study.catching(*(range(1, 9) if product == products[0] else []), product=product, arm="lumped")
    scored = blocks(study)
    against_none = {each.other_arm: (each.difference, each.verdict) for each in scored["none"].differences}
    assert against_none == {"spread": (-0.25, "worse"), "lumped": (-0.25, "tie")}
    assert scored["lumped"].high - scored["lumped"].low > 2 * (scored["spread"].high - scored["spread"].low)
