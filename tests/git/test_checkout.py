import os

import pytest

from escapes.git.checkout import export_tree, one_commit_repository
from escapes.git.repo import Repo
from support.history import History


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "clone")


def test_the_copy_holds_no_other_commit_or_object(history, tmp_path):
    history.commit({"a.py": "earlier"})
    commit = history.commit({"a.py": "now"}, "A telling message", at="2025-02-03")
    history.commit({"a.py": "later", "b.py": "fix"})
    one_commit_repository(history.repo, commit, tmp_path / "copy")
    copy = Repo(tmp_path / "copy")
    kinds = copy.text("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
    assert sorted(kinds) == ["blob", "commit", "tree"]
    [only] = copy.log("--all", "--reflog")
    assert (only.message.strip(), only.committed_at.year, only.parents) == ("Snapshot", 2000, ())
    stored = b"".join(path.read_bytes() for path in (copy.path / ".git").rglob("*") if path.is_file())
    assert commit.encode() not in stored and os.fsencode(history.path) not in stored


def test_files_come_as_stored_and_git_sees_only_edits(history, tmp_path):
    history.commit({"dos.txt": b"a\r\n", "ignored.log": "kept", "é x.py": "1\n", "run": "", "empty": ""})
    (history.path / "run").chmod(0o755)
    (history.path / "link").symlink_to("run")
    history.commit({".gitignore": "*.log\n"})
    (history.path / ".git/info").mkdir(exist_ok=True)
    (history.path / ".git/info/attributes").write_text("* -text\n")
    commit = history.commit({".gitattributes": "* text=auto export-ignore\n"})
    one_commit_repository(history.repo, commit, tmp_path / "copy")
    copy = Repo(tmp_path / "copy")
    assert copy.text("rev-parse", "HEAD^{tree}") == history.repo.text("rev-parse", "HEAD^{tree}")
    assert copy.text("status", "--porcelain") == ""
    (copy.path / "é x.py").write_text("2\n")
    assert "-1\n+2" in copy.text("diff")


def test_a_blob_that_the_clone_lacks_is_skipped_and_named(history, tmp_path):
    commit = history.commit({"large.bin": "gone", "a.py": "here"})
    blob = history.git("rev-parse", "HEAD:large.bin")
    (history.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert export_tree(history.repo, commit, tmp_path / "files") == ["large.bin"]
    one_commit_repository(history.repo, commit, tmp_path / "copy")
    assert Repo(tmp_path / "copy").text("ls-files") == "a.py\n"


@pytest.mark.parametrize("folder", ["..", ".git"])
def test_a_crafted_tree_cannot_write_outside_the_files(history, tmp_path, folder):
    repo = history.repo
    blob = repo.text("hash-object", "-w", "--stdin", stdin=b"x").strip()
    inner = repo.text("mktree", stdin=f"100644 blob {blob}\tconfig\n".encode()).strip()
    outer = repo.text("mktree", stdin=f"040000 tree {inner}\t{folder}\n".encode()).strip()
    commit = history.git("commit-tree", "-m", "Crafted", outer)
    assert export_tree(repo, commit, tmp_path / "out/copy") == [f"{folder}/config"]
    assert not list((tmp_path / "out").rglob("config"))
