"""A program that is killed from outside says nothing about a product or an arm."""

import os
import shutil
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from escapes.arms.arm import ScanFault
from escapes.environments.environment import EnvironmentFailed, prepare
from escapes.git.objects import open_objects
from escapes.match.tree import Tree
from escapes.records.findings import Reproduction
from escapes.sandbox import usage
from escapes.sandbox.sandbox import Sandbox
from escapes.workspace.machine import Killed
from support.history import History
from support.matching import reported_story
from support.projects import Project
from support.proving import executed
from support.scans import Scans, writes

WAITS = "touch waiting; until [ -e go ]; do sleep 0.02; done; rm waiting go"
KILLS_ITSELF = "kill -9 $$"


@contextmanager
def killing_the_first_to_wait(folder):
    """Every later one is let go."""
    done, killed = threading.Event(), []

    def watch():
        while not done.wait(0.02):
            with suppress(OSError, psutil.Error):
                for sign in folder.rglob("waiting"):
                    if killed:
                        sign.with_name("go").touch()
                        continue
                    sign.unlink()
                    ours = psutil.Process().children()
                    killed.extend(
                        first for each in ours if each.name() == "bwrap" for first in each.children()
                    )
                    killed[0].kill()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    assert killed


def reproduce(story, command):
    return story.lab.run(Reproduction(command=command), Tree(story.scanned, story.scanned), 0, installs=False)


def test_a_killed_reproduction_has_not_failed_unless_it_kills_itself(tmp_path):
    story = reported_story(tmp_path)
    with killing_the_first_to_wait(story.workspace.cache):
        assert reproduce(story, WAITS).exit_code == 0
    assert reproduce(story, KILLS_ITSELF).exit_code == 137


def test_a_fix_whose_tests_were_killed_is_still_executable(tmp_path):
    project = Project(tmp_path, {"test": f"{WAITS}; sh {{tests}}"})
    fix = project.fix(files={"tests/test_sum.sh": "python -c 'import tool; assert tool.total([]) == 0'\n"})
    with killing_the_first_to_wait(project.workspace.cache):
        [entry] = executed(project, fix)
    assert entry.executable


def test_a_killed_installation_is_made_again_unless_it_kills_itself(tmp_path):
    history, cache = History(tmp_path / "tool"), tmp_path / "cache"
    commit = history.commit({"README": ""})
    with killing_the_first_to_wait(cache):
        environment = prepare(history.repo, commit, cache, setup=f"{WAITS}; touch made")
    with environment.sandbox() as sandbox:
        assert (sandbox.checkout / "made").exists()
    with pytest.raises(EnvironmentFailed):
        prepare(history.repo, commit, cache, setup=KILLS_ITSELF)


def test_a_killed_arm_has_not_crashed_unless_it_is_killed_again(tmp_path):
    scans = Scans(tmp_path, {"README": ""})
    scans.configure(command=f"{WAITS}; {writes(1)}")
    with killing_the_first_to_wait(scans.workspace.cache):
        with pytest.raises(ScanFault, match="was killed"):
            scans.run()
        assert [(run.status, run.hits) for run in scans.run()] == [("finished", 1)]
    scans.configure(command=KILLS_ITSELF)
    with pytest.raises(ScanFault, match="was killed"):
        scans.run(label="second")
    assert [run.status for run in scans.run(label="second")] == ["crashed"]


def test_a_failure_while_the_machine_ran_out_of_memory_counts_as_a_kill(tmp_path, monkeypatch):
    assert not Sandbox(tmp_path).run("exit 1").killed
    monkeypatch.setattr(usage, "_memory_kills", iter(range(9)).__next__)
    assert [Sandbox(tmp_path).run(f"exit {status}").killed for status in (0, 1)] == [False, True]


def test_a_killed_git_is_not_taken_for_a_missing_file_or_commit(tmp_path, monkeypatch):
    history = History(tmp_path / "tool")
    commit = history.commit({"tool.py": "print(1)\n"})
    (tmp_path / "git").write_text(f"#!{shutil.which('sh')}\nread -r _\n{KILLS_ITSELF}\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(Killed):
        history.repo.resolve(commit)
    with pytest.raises(Killed):
        history.repo.read(commit, "tool.py")
    with pytest.raises(Killed), open_objects(history.repo) as objects:
        objects.blob(commit, "tool.py")
