"""Run by test_full_disk.py, which gives `tmp_path` a disk that may be filled."""

import shutil
from contextlib import contextmanager

import pytest

from escapes.match.tree import Tree
from escapes.records.findings import Reproduction
from escapes.workspace.runs import load_runs
from support.cli import escapes
from support.faults.disks import DISK_BYTES, fill
from support.matching import reported_story
from support.projects import Project
from support.proving import executed
from support.scans import Scans, writes

ROOM = 8 << 20
# It tidies up, so the disk is no longer full by the time that anything is stored.
NEEDS_ROOM = f"head -c {2 * ROOM} /dev/zero >big || {{ rm big; exit 1; }}; rm big"


@contextmanager
def crowded(folder, room=ROOM):
    assert shutil.disk_usage(folder).total == DISK_BYTES
    fill(folder / "ballast", room)
    try:
        yield
    finally:
        (folder / "ballast").unlink()


def test_a_reproduction_that_ran_out_of_room_has_not_failed(tmp_path):
    story = reported_story(tmp_path)
    trial = Reproduction(command=NEEDS_ROOM), Tree(story.scanned, story.scanned), 0
    with crowded(tmp_path), pytest.raises(OSError, match="No space"):
        story.lab.run(*trial, installs=False)
    assert story.lab.run(*trial, installs=False).exit_code == 0


def test_a_fix_whose_tests_ran_out_of_room_is_still_executable(tmp_path):
    project = Project(tmp_path, {"test": f"{NEEDS_ROOM}; sh {{tests}}"})
    fix = project.fix(files={"tests/test_sum.sh": "python -c 'import tool; assert tool.total([]) == 0'\n"})
    with crowded(tmp_path), pytest.raises(OSError, match="No space"):
        executed(project, fix)
    assert executed(project, fix)[0].executable


@pytest.mark.parametrize("command", [NEEDS_ROOM, f"head -c {2 * ROOM} /dev/zero >big 2>&-"])
def test_an_arm_that_ran_out_of_room_has_not_crashed(tmp_path, command):
    scans = Scans(tmp_path, {"README": ""})
    scans.configure(command=f"{command}; {writes(1)}")
    with crowded(tmp_path), pytest.raises(OSError, match="No space"):
        scans.run()
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["fault"]
    assert [(run.status, run.hits) for run in scans.run()] == [("finished", 1)]


def test_commands_say_that_the_disk_is_full(tmp_path):
    scans = Scans(tmp_path, {"README": ""})
    scans.configure(command="cat /dev/zero >big")
    run = ["run", "--arm", "mine", "--label", "a"]
    with crowded(tmp_path, room=0):
        for command in (run, ["query", "SELECT 1"]):
            assert "The disk is full" in escapes(scans.root, *command, expect=1).stderr
    assert "The disk is full" in escapes(scans.root, *run, expect=1).stderr
    assert not any(scans.workspace.cache.rglob("big"))
