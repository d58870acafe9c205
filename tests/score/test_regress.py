import json
import subprocess
import sys

import pytest

from escapes.database.query import query
from escapes.errors import InputError
from escapes.records.results import Results
from escapes.score.regress import Question, regress
from escapes.score.stage import score_label
from escapes.workspace.files import read_record
from support.cli import escapes
from support.studies import Study, catch, verdict
from support.workspaces import make_entry

TWELVE = [make_entry(number=number) for number in range(1, 13)]


def repeats(study, label, *catches, **fields):
    """A repeat for each number, catching that many of the product's bugs."""
    for repeat, count in enumerate(catches, 1):
        study.catching(*range(1, count + 1), label=label, repeat=repeat, **fields)


def ask(study, candidate="new", **options):
    return regress(study.workspace, Question("old", candidate, **options))


def metric(found, name="recall"):
    (comparison,) = found.comparisons
    return next(each for each in comparison.metrics if each.metric == name)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study"), TWELVE)
    made = {"hashes": {"prompt": "p", "caps": "c"}, "identity": {"caps": {"spend cap": "$5"}}, "cost_usd": 1}
    repeats(study, "old", 9, 10, 11, **made)
    changed = {"hashes": {"prompt": "p", "caps": "d"}, "identity": {"caps": {"spend cap": "$1"}}}
    repeats(study, "new", 1, 2, 1, **made | changed)
    for label, catches in {
        "again": (10, 9, 10),
        "wild": (0, 0, 9),
        "slight": (8, 8, 7),
        "once": (0,),
    }.items():
        repeats(study, label, *catches, **made)
    repeats(study, "dear", 9, 10, 11, **made | {"cost_usd": 1.3})
    repeats(study, "tenth", 9, 10, 11, **made | {"cost_usd": 1.1})
    repeats(study, "brought", 9, 10, 11, source="imported", cost_usd=None)
    repeats(study, "rival", 0, 0, 0, model="another")
    for repeat in (1, 2, 3):
        verdicts = [catch(rank, f"acme/tool#{rank}") for rank in range(1, 11)]
        run = study.run(hits=12, label="noisy", repeat=repeat, **made)
        study.match(run, [*verdicts, verdict(11, "false-alarm"), verdict(12, "false-alarm")])
    return study


@pytest.mark.parametrize(
    ("candidate", "name", "reason", "overall"),
    [
        ("new", "recall", "shown", "regression"),
        ("again", "recall", "ranges-overlap", "no-regression"),
        ("wild", "recall", "ranges-overlap", "no-regression"),
        ("slight", "recall", "not-significant", "no-regression"),
        ("once", "recall", "one-repeat", "no-verdict"),
        ("dear", "cost", "shown", "regression"),
        ("tenth", "cost", "within-floor", "no-regression"),
        ("noisy", "false-alarms", "shown", "regression"),
        ("brought", "recall", "within-floor", "no-regression"),
    ],
)
def test_a_change_needs_ranges_apart_the_floor_and_the_paired_test(study, candidate, name, reason, overall):
    found = ask(study, candidate)
    assert (metric(found, name).reason, found.verdict) == (reason, overall)


def test_an_improvement_is_no_regression(study):
    found = regress(study.workspace, Question("new", "old"))
    assert (metric(found).verdict, found.verdict) == ("better", "no-regression")


def test_fail_on_and_floors_choose_what_fails(study):
    assert ask(study, "dear", fail_on=("recall",)).verdict == "no-regression"
    assert ask(study, "dear", floors={"cost": 0.5}).verdict == "no-regression"
    assert ask(study, "brought", fail_on=("cost",)).reasons == ["cost was not measured on both sides"]


def test_models_are_never_compared(study):
    found = ask(study, "rival")
    assert (found.verdict, found.comparisons) == ("no-verdict", [])
    assert "rival has the model another" in " ".join(found.reasons)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Question("old", "old"), "two labels"),
        (Question("old", "nwe"), "The labels are: again"),
        (Question("old", "new", fail_on=("recal",)), "The metrics are: recall"),
        (Question("old", "new", floors={"recall": 5}), "recall=5%"),
        (Question("old", "new", arms=("toll",)), "arm toll"),
        (Question("old", "new", baseline_set="other"), "named other"),
    ],
)
def test_a_mistake_is_named(study, question, message):
    with pytest.raises(InputError, match=message):
        regress(study.workspace, question)


def test_the_command_exits_with_its_verdict_and_names_what_changed(study):
    def run(candidate, *options, expect):
        arguments = ["regress", "--baseline", "old", "--candidate", candidate, *options]
        return " ".join(escapes(study.workspace.root, *arguments, expect=expect).stdout.split())

    printed = run("new", expect=1)
    assert "Changed: caps (spend cap: $5 -> $1) Compared: 1 product" in printed
    assert "recall WORSE 83.3% (75.0%-91.7%) 11.1% (8.3%-16.7%) -72.2 pts 2.0 pts" in printed
    assert "repeats deviate by 8.3 pts and 4.8 pts" in printed
    assert "single repeat" in run("once", expect=3)
    answer = run("dear", "--fail-on", "false_alarms,cost", "--floor", "cost=50%", "--json", expect=0)
    assert json.loads(answer)["comparisons"][0]["changed"] == []
    run("new", "--floor", "cost", expect=2)


def test_it_needs_no_prefect(study):
    code = "import sys; sys.modules['prefect'] = None; from escapes.cli.main import main; main()"
    command = [sys.executable, "-c", code, "regress", "--baseline", "old", "--candidate", "again"]
    assert "No regression." in subprocess.check_output(command, cwd=study.workspace.root, text=True)


def test_a_broken_seal_does_not_exit_as_a_regression(tmp_path):
    study = Study(tmp_path)
    (study.workspace.frozen_set / "set.json").write_text("{}")
    assert "seal" in escapes(tmp_path, "regress", "--baseline", "a", "--candidate", "b", expect=2).stderr


@pytest.mark.parametrize(("bugs", "overall"), [(5, "no-verdict"), (6, "regression")])
def test_it_takes_six_bugs_for_any_change_to_show(tmp_path, bugs, overall):
    study = Study(tmp_path, TWELVE[:bugs])
    repeats(study, "old", bugs, bugs)
    repeats(study, "new", 0, 0)
    assert ask(study).verdict == overall


def test_only_like_is_compared_with_like_and_products_weigh_the_same(tmp_path):
    names = ["app", "broke", "gone", "grown", "moved", "rejudged"]
    entries = TWELVE + [make_entry(f"acme/{name}") for name in names]
    first = Study(tmp_path, entries, name="first")
    for name in ["tool", *names]:
        repeats(first, "old", 1, 1, product=f"acme/{name}")
    kept = [entry for entry in entries if entry.product != "acme/gone"]
    second = Study(tmp_path, [*kept, make_entry("acme/grown", 2)], name="second")
    for name in ["tool", "app", "grown"]:
        repeats(second, "new", 0, 0, product=f"acme/{name}")
    second.catching(label="new", repeat=3)
    repeats(second, "new", 0, 0, product="acme/broke", status="fault")
    repeats(second, "new", 0, 0, product="acme/moved", commit="d" * 40)
    for repeat in (1, 2):
        second.match(second.run(label="new", product="acme/rejudged", repeat=repeat), judge_hash="j")
    (comparison,) = ask(second).comparisons
    assert (comparison.products, comparison.candidate.repeats_left_out) == (["acme/app", "acme/tool"], 1)
    assert [(each.name, each.details) for each in comparison.changed] == [("set", ["name: first -> second"])]
    causes = ["a fault", "only the baseline", "entries differ", "scanned at ddd", "another version"]
    for name, cause, each in zip(names[1:], causes, comparison.left_out, strict=True):
        assert (each.product, cause in each.why) == (f"acme/{name}", True)
    assert comparison.metrics[0].before.mean == pytest.approx((1 + 1 / 12) / 2)


def test_sets_that_pin_different_commits_share_nothing(tmp_path):
    repeats(Study(tmp_path, TWELVE, name="first"), "old", 12, 12)
    second = Study(tmp_path, TWELVE, name="second", commit="d" * 40)
    repeats(second, "new", 0, 0, commit="d" * 40)
    found = ask(second)
    assert (found.verdict, found.comparisons[0].left_out[0].why) == (
        "no-verdict",
        "it was scanned at different commits",
    )


def test_results_hold_every_version_and_the_last_two_compared(tmp_path):
    study = Study(tmp_path, TWELVE)
    for day, (label, prompt, catches) in enumerate(
        [("z", "one", (3, 5)), ("a", "two", (12,)), ("b", "two", (10, 11)), ("c", "three", (0, 1))], 1
    ):
        repeats(study, label, *catches, hashes={"prompt": prompt}, finished_at=f"2026-09-0{day}T00:00:00Z")
    for label in ("x", "y"):
        repeats(study, label, 1, arm="brought", source="imported")
    score_label(study.workspace, "c")
    brought, tool = read_record(study.workspace.results, Results).series
    assert [(each.labels, each.repeats) for each in tool.versions] == [
        (["z"], 2),
        (["a", "b"], 3),
        (["c"], 2),
    ]
    recall = tool.versions[1].measures[0]
    assert (recall.mean, recall.min, recall.deviation) == pytest.approx((11 / 12, 10 / 12, 1 / 12))
    assert (tool.latest.baseline.labels, tool.latest.metrics[0].verdict) == (["a", "b"], "worse")
    assert [each.name for each in tool.latest.changed] == ["prompt"]
    assert len(brought.versions) == 2
    assert len(query(study.workspace, "FROM history WHERE metric = 'recall'")) == 5
