import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.cli.leaderboard import show_scores
from escapes.errors import InputError, SealBroken
from escapes.records.results import Results
from escapes.score.stage import score_label
from escapes.workspace.files import read_record
from support.cli import escapes
from support.studies import Study
from support.workspaces import make_entry, make_workspace


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path)
    study.catching(1)
    return study


def published(study):
    blocks = read_record(study.workspace.results, Results).blocks
    return [(block.set_name, block.label, block.arm, block.caught) for block in blocks]


def test_a_block_says_when_on_what_and_where_it_was_measured(study):
    score_label(study.workspace, "first")
    results = read_record(study.workspace.results, Results)
    (block,), (scored_set,) = results.blocks, results.sets
    assert (block.set_hash, scored_set.hash, block.source) == (study.hash, study.hash, "run")
    assert (f"{block.measured_at:%F %R}", f"{block.matched_at:%F}") == ("2026-09-01 00:10", "2026-09-02")
    assert ([step.left for step in scored_set.funnel], len(scored_set.bugs)) == ([4, 4], 4)


def test_scoring_merges_by_set_label_and_arm(study, tmp_path):
    study.catching(1, 2, label="second")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda label: score_label(study.workspace, label), ["first", "second"]))
    study.catching(1, 2, 3, label="second")
    study.catching(label="second", arm="new")
    score_label(study.workspace, "second")
    later = Study(tmp_path, name="later", fixtures=True)
    later.catching(1, 2, 3, 4, label="third")
    score_label(later.workspace, "third")
    assert published(study) == [
        ("later", "third", "tool", 4),
        ("test", "first", "tool", 1),
        ("test", "second", "tool", 3),
        ("test", "second", "new", 0),
    ]
    assert [each.fixtures for each in read_record(study.workspace.results, Results).sets] == [True, False]


def test_scores_against_a_deleted_set_do_not_pass_to_its_namesake(study, tmp_path):
    score_label(study.workspace, "first")
    shutil.rmtree(study.workspace.frozen_set)
    anew = Study(tmp_path, [make_entry()])
    anew.catching(1, label="second")
    score_label(anew.workspace, "second")
    assert published(anew) == [("test", "second", "tool", 1)]


def test_scoring_again_from_nothing_gives_the_same_bytes(study):
    study.catching(2, 3, repeat=2, cost_usd=0.1)
    study.catching(2, repeat=3, cost_usd=0.2)
    score_label(study.workspace, "first")
    first = study.workspace.results.read_bytes()
    study.workspace.database.unlink()
    score_label(study.workspace, "first")
    assert study.workspace.results.read_bytes() == first


def test_an_unknown_label_names_those_that_exist(study):
    assert (
        "The labels are: first."
        in escapes(study.workspace.root, "score", "--label", "frist", expect=2).stderr
    )
    assert not study.workspace.results.exists()


def test_it_needs_a_frozen_set_with_its_seal_whole(study, tmp_path):
    with pytest.raises(InputError, match="escapes build"):
        score_label(make_workspace(tmp_path, name="other"), "first")
    with (study.workspace.frozen_set / "set.json").open("ab") as file:
        file.write(b" ")
    with pytest.raises(SealBroken):
        score_label(study.workspace, "first")


def test_a_damaged_results_file_is_not_written_over(study):
    study.workspace.results.write_text("{")
    with pytest.raises(InputError, match=r"results\.json is damaged.*Delete it"):
        score_label(study.workspace, "first")


def test_the_command_needs_no_prefect(study):
    code = "import sys; sys.modules['prefect'] = None; from escapes.cli.main import main; main()"
    command = [sys.executable, "-c", code, "score", "--label", "first"]
    assert "25.0%" in subprocess.check_output(command, cwd=study.workspace.root, text=True)


def test_whatever_qualifies_a_number_is_printed_with_it(tmp_path, capsys):
    study = Study(tmp_path, [make_entry()], fixtures=True)
    study.catching(1, arm="brought", source="imported", cost_usd=None, unlimited=True)
    study.catching(arm="model", status="crashed", cap_usd=2, training_cutoff="2026-06-01T00:00:00Z")
    study.match(study.run(arm="judged", cap_usd=5), judge_hash="j")
    study.run(arm="broken", status="fault", detail="No \x1b[2Jsandbox.")
    study.catching(mode="fixed", commit=make_entry().fix_sha)
    study.catching(mode="aimed")
    show_scores(score_label(study.workspace, "first"))
    printed = " ".join(capsys.readouterr().out.split())
    for expected in [
        "Leaderboard [fixtures]",
        "1= brought imported 1/1 100.0% 20.7-100.0% unknown",
        "- broken run 0/1 incomplete - $0.00 so far",
        "brought: tied with judged, model",
        "imported and uncapped; every hit counts (1)",
        "model: 1 of 1 runs crashed",
        "before its training cutoff, 2026-06-01",
        "agreed with execution on 0 of 0",
        "did not all have the same cap",
        "tool run 1 1 100.0%",
        "(not the leaderboard)",
        "Label first is incomplete",
        "sandbox. To complete it, run `escapes run --arm broken",
    ]:
        assert expected in printed
    assert "\x1b" not in printed
