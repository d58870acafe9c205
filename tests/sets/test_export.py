import json

import pytest
from click.testing import CliRunner

from escapes.cli.main import main
from escapes.git.clone import sync_clone
from escapes.sets.freeze import freeze
from support.history import History
from support.sets import assembled_workspace
from support.workspaces import make_entry

PROOF = {"summary": "1 test", "fail_to_pass": ["test_a[x y]"], "pass_to_pass": ["test_b"]}


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return History(tmp_path / "product")


def export(history, before, after, **fields):
    entry = make_entry(pre_fix_sha=history.commit(before), fix_sha=history.commit(after), **fields)
    workspace = assembled_workspace(history.path.parent, [entry])
    freeze(workspace)
    sync_clone(str(history.path), workspace.clone(entry.product))
    return entry, CliRunner().invoke(main, ["export"])


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"a = 1\r\n", b"a = 2\r\nb = 3"), (b"# caf\xe9\na = 1\n", b"# caf\xe9\na = 2\n"), (b"\0a", b"\0b")],
    ids=["crlf", "latin-1", "binary"],
)
def test_the_two_patches_turn_the_base_commit_into_the_fix(history, old, new):
    before = {"src/latest é.py": old, "gone.py": "x = 1\n"}
    after = {"src/latest é.py": new, "gone.py": None, "tests/test_a.py": "assert True\n"}
    entry, result = export(history, before, after, executable=True, proof=PROOF)
    instance = json.loads(result.stdout)

    history.git("checkout", "-q", instance["base_commit"])
    history.repo.run("apply", "--index", stdin=instance["test_patch"].encode())
    assert history.git("diff", "--cached", "--name-only") == "tests/test_a.py"
    history.repo.run("apply", "--index", stdin=instance["patch"].encode())
    assert history.git("write-tree") == history.git("rev-parse", f"{entry.fix_sha}^{{tree}}")
    assert (instance["instance_id"], instance["problem_statement"]) == ("acme__tool-1", "It crashes.")
    assert json.loads(instance["FAIL_TO_PASS"]) == ["test_a[x y]"]
    assert json.loads(instance["PASS_TO_PASS"]) == ["test_b"]
    assert not result.stderr


def test_an_unproven_entry_claims_no_test_and_is_pointed_out(history):
    _, result = export(history, {"tool.py": "1\n"}, {"tool.py": "2\n"}, proof=PROOF)
    instance = json.loads(result.stdout)
    assert (instance["FAIL_TO_PASS"], instance["test_patch"]) == ("[]", "")
    assert "FAIL_TO_PASS is empty in 1 of 1" in result.stderr


def test_a_missing_clone_gives_the_remedy_and_no_output(history):
    freeze(assembled_workspace(history.path.parent, [make_entry()]))
    result = CliRunner().invoke(main, ["export"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "run `escapes mine`" in result.stderr
