import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.demo.create import STORIES, create_demo, write_product
from escapes.demo.history import write_history
from escapes.demo.story import Change, Commit, Issue, bundled_story
from escapes.errors import InputError
from escapes.git.checkout import export_tree
from escapes.git.repo import Repo
from escapes.mine.cloning import clone_product
from escapes.mine.stage import mine_product
from escapes.verify.stage import verify_product


def heads(workspace):
    return [Repo(workspace.resolve(product.clone)).resolve("HEAD") for product in workspace.config.products]


def test_every_demo_has_the_same_commits(tmp_path, monkeypatch):
    first = heads(create_demo(tmp_path / "one"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "someone")
    assert heads(create_demo(tmp_path / 'it\'s "another" $one')) == first
    assert len(set(first)) == len(STORIES)


def test_running_it_again_keeps_what_the_user_changed(tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(create_demo, [tmp_path] * 2)
    assert first == second
    with (tmp_path / "escapes.toml").open("a") as config:
        config.write('[arms.mine]\ncommand = "true"\n')
    assert "mine" in create_demo(tmp_path).config.arms


def test_a_demo_that_was_cut_short_is_finished(tmp_path):
    whole = heads(create_demo(tmp_path))
    (tmp_path / "escapes.toml").unlink()
    history = tmp_path / "products/tally/history.git"
    (history / "refs/heads/main").rename(history / "refs/heads/main.lock")
    assert heads(create_demo(tmp_path)) == whole


def test_someone_elses_folder_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="is not a demo"):
        create_demo(tmp_path)
    with pytest.raises(InputError, match="Can't make a demo"):
        create_demo(tmp_path / "notes.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_continued_story_keeps_its_past(tmp_path):
    story = bundled_story("greet")
    repo = Repo(tmp_path / write_product(story, tmp_path)["clone"])
    before = repo.resolve("HEAD")
    issue = Issue(number=3, at="2026-05-01", title="It crashes", body="On start.")
    fix = Change(at="2026-05-02", closes=[3], commits=[Commit(message="Fix #3", append={"greet.py": "#\n"})])

    table = write_product(story.continued([fix], [issue]), tmp_path)

    assert repo.resolve("HEAD~") == before
    dumped = json.loads((tmp_path / table["tracker"] / "issues/3.json").read_text())
    assert dumped["event_data"][0]["commit_id"] == repo.resolve("HEAD")


def test_the_scripted_finder_reports_what_is_in_the_checkout(tmp_path):
    finder = create_demo(tmp_path / "demo").root / "finder/finder.py"
    clone = tmp_path / "tally"
    landings = write_history(bundled_story("tally"), clone)

    def titles(commit):
        export_tree(Repo(clone), commit, tmp_path / commit)
        env = {"PATH": os.environ["PATH"], "ESCAPES_FINDINGS": "found.json"}
        subprocess.run([sys.executable, finder], cwd=tmp_path / commit, env=env, check=True)
        findings = json.loads((tmp_path / commit / "found.json").read_text())["findings"]
        return " ".join(finding["title"] for finding in findings)

    assert "split 10.00 3" in titles(landings[0].sha)
    assert "README" not in titles(landings[-1].sha)


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    workspace = create_demo(tmp_path_factory.mktemp("demo"))
    for product in workspace.config.products:
        clone_product(workspace, product)
        mine_product(workspace, product)
    return workspace, [verify_product(workspace, each, execute=False) for each in workspace.config.products]


def test_each_issue_gets_the_verdict_that_its_story_tells(verified):
    verdicts = {}
    for candidate in (candidate for each in verified[1] for candidate in each.candidates):
        verdict = candidate.rule or {True: "live", False: "later"}[candidate.live]
        verdicts.setdefault(verdict, []).append(f"{candidate.product.partition('/')[2]}#{candidate.issue}")
    assert {verdict: " ".join(issues) for verdict, issues in verdicts.items()} == {
        "live": "tally#2 tally#3 tally#5 tally#7 layers#1 layers#4 slots#1 slots#4 slots#6",
        "later": "tally#12 layers#6",
        1: "tally#9 slots#8",
        2: "tally#10 slots#3",
        3: "tally#13",
        4: "layers#8",
        5: "layers#10",
        6: "greet#1",
    }


def test_every_bug_is_real_and_its_fix_cures_it(verified, tmp_path):
    workspace, verifications = verified
    passes = []
    for entry in (entry for each in verifications for entry in each.entries):
        before, after = tmp_path / entry.id / "before", tmp_path / entry.id / "after"
        export_tree(Repo(workspace.clone(entry.product)), entry.pre_fix_sha, before)
        export_tree(Repo(workspace.clone(entry.product)), entry.fix_sha, after)
        (test,) = entry.tests
        shutil.copy(after / test, before / test)
        command = workspace.product(entry.product).test.format(tests=test)
        runs = [
            subprocess.run(command, shell=True, cwd=tree, capture_output=True) for tree in (before, after)
        ]
        passes.append([run.returncode == 0 for run in runs])
    assert passes == [[False, True]] * 10
