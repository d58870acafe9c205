import pytest

from escapes.errors import InputError
from escapes.workspace.runs import load_findings
from support.scans import Scans

EVERYTHING = "git cat-file --batch-all-objects --batch | tr -d '\\0'"


@pytest.fixture
def scans(tmp_path):
    return Scans(tmp_path, {"old.py": "print(absent_before)\n", "gone.py": "print(1)\n"})


def aim(scans, commit, arm="mine"):
    return scans.run_at(commit, arm, mode="aimed")


def test_the_arm_sees_the_change_with_its_message_and_nothing_later(scans):
    change = scans.history.commit({"new.py": "print(absent)\n", "gone.py": None}, "Add a new way")
    scans.history.commit({"new.py": "mended = 1\n"}, "Mend the new way")
    scans.configure(command=f"cat; git show --name-status; git status -s; git log --format=%s; {EVERYTHING}")
    seen = scans.transcript(aim(scans, change))
    assert "Review the change" in seen
    assert "    Add a new way\n\nD\tgone.py\nA\tnew.py\nAdd a new way\nBefore the change\n" in seen
    assert "mend" not in seen.lower()

    run = aim(scans, change, "static")
    assert [hit.location.path for hit in load_findings(scans.workspace, run)] == ["new.py"]


def test_a_first_commit_is_a_change_from_nothing(scans):
    scans.configure(command="git show --name-status --format=")
    assert scans.transcript(aim(scans, scans.commit)) == "A\tgone.py\nA\told.py\n"
    assert aim(scans, scans.commit, "static").hits == 1


def test_a_label_may_hold_other_modes_with_their_own_prompts_but_only_of_the_same_arm(scans):
    scans.configure(command="true")
    [snapshot] = scans.run()
    assert aim(scans, scans.commit).hashes["prompt"] != snapshot.hashes["prompt"]
    scans.configure(command="false")
    with pytest.raises(InputError, match="its command changed"):
        aim(scans, scans.later)
