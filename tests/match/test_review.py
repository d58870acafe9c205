"""Rulings, made at the real prompt."""

import json

import pytest
from click.testing import CliRunner

from escapes.cli.main import main
from escapes.match.review.rulings import load_rulings
from escapes.match.stage import match_product
from support.cli import escapes, rows
from support.matching import PRODUCT, reported_story, said, statuses

NEAR = said("The total is rounded", line=2)
SAME = said("Dates are parsed in the wrong zone", line=5)


@pytest.fixture
def story(tmp_path, monkeypatch):
    story = reported_story(tmp_path)
    monkeypatch.chdir(story.workspace.root)
    return story


def review(typed, *options, label="a"):
    done = CliRunner().invoke(
        main, ["review", "--label", label, *options], input=typed, env={"COLUMNS": "200"}
    )
    assert done.exit_code == 0, done.output
    return done.output


def score(story, label="a"):
    done = CliRunner().invoke(main, ["score", "--label", label])
    assert done.exit_code == 0, done.output
    return statuses(story, label)


def test_the_words_the_fix_and_the_finding_stand_side_by_side_without_the_arm(story):
    finding = SAME.model_copy(update={"id": "zebra-7", "rule": "ZEBRA1", "failure": "[red]\x1b[2J"})
    story.match("a", finding, arm="zebra")
    shown = review("q\n")
    assert any("ignores the time zone" in line and "Title" in line for line in shown.splitlines())
    assert "+    return in_zone(text)" in shown
    assert "[red]" in shown
    assert "zebra" not in shown.lower()
    assert "\x1b" not in shown


def test_a_ruling_names_who_made_it_and_takes_effect_at_the_next_score(story):
    story.match("a", SAME)
    review("perhaps\nyes, the same zone\n", "--by", "tester")
    (ruling,) = load_rulings(story.workspace).values()
    assert (ruling.same, ruling.by, ruling.why) == (True, "tester", "the same zone")
    assert statuses(story, "a") == ["unjudged"]
    escapes(story.workspace.root, "score", "--label", "a")
    assert rows(story.workspace.root, "SELECT entry_id, rung FROM matches WHERE is_catch") == [
        {"entry_id": f"{PRODUCT}#2", "rung": "ruled"}
    ]
    assert json.loads(story.workspace.results.read_text())["blocks"][0]["caught"] == 1


def test_a_review_that_is_cut_short_resumes_and_asks_of_each_pair_once(story):
    story.match("a", NEAR, SAME)
    story.match("a", SAME, NEAR, repeat=2)
    assert "Ruled on 1 of 2" in review("n\n")
    assert "Ruled on 0 of 1" in review("s\n")
    assert "Ruled on 1 of 1" in review("n\n")
    assert "Nothing to review" in review("")
    assert "1 of 2" in review("q\n", "--all")


def test_a_ruling_survives_rematching_and_follows_the_finding_but_not_a_changed_one(story):
    story.match("a", SAME)
    review("y\n")
    story.commit({"README.md": "A new commit makes every matching stale.\n"})
    assert match_product(story.workspace, "a", PRODUCT)[0].verdicts[0].status == "caught"
    story.match("b", NEAR, SAME.model_copy(update={"id": "other"}), arm="other")
    assert statuses(story, "b") == ["unjudged", "caught"]
    story.match("a", SAME.model_copy(update={"failure": "Something else."}))
    assert statuses(story, "a") == ["unjudged"]


def test_a_later_ruling_wins_and_a_deleted_one_is_undone(story):
    story.match("a", SAME)
    review("n\n")
    review("y\n", "--again")
    assert score(story) == ["caught"]
    files = list(story.workspace.rulings.glob("*/*.json"))
    assert len(files) == 2
    for file in files:
        file.unlink()
    assert score(story) == ["unjudged"]


def test_a_ruling_that_a_finding_names_the_fixed_bug_makes_it_a_false_alarm(story):
    story.match("a", SAME, mode="fixed", commit=story.entries[1].fix_sha)
    while "Nothing" not in (shown := review("q\n")):
        review("y\n" if "issues/2" in shown else "n\n")
    assert score(story) == ["false-alarm"]


def test_a_label_that_is_not_matched_says_so(story):
    done = CliRunner().invoke(main, ["review", "--label", "none"])
    assert done.exit_code == 2
    assert "escapes match --label none" in done.output
