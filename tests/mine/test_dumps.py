import gzip
import json

import pytest

from escapes.errors import InputError
from escapes.mine import stage
from escapes.mine.dump import files


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


@pytest.fixture
def saved(project):
    """A dump as python-github-backup saves it."""
    project.issue(1, title="Café crashes", updated_at="2026-04-01T00:00:00Z")
    project.pull(10, "Fixes #1")
    project.save_dump()
    return project.mine(project.dump)


FORMS = {
    "jsonl": lambda items: lines(items).encode(),
    "jsonl.gz": lambda items: gzip.compress(lines(items).encode()),
    "NDJSON": lambda items: ("\n" + lines(items) + " \n").replace("\n", "\r\n").encode("utf-8-sig"),
    "json": lambda items: json.dumps(items, indent=2, ensure_ascii=False).encode("utf-8-sig"),
}


def test_every_form_of_a_dump_gives_the_same_tracker(project, saved, tmp_path):
    assert [change.pull for change in saved.issues[0].changes] == [10]
    for suffix, encode in FORMS.items():
        (folder := tmp_path / suffix).mkdir()
        (folder / f"issues.{suffix}").write_bytes(encode(project.graph.issues))
        (folder / f"pulls.{suffix}").write_bytes(encode(project.graph.pulls))
        assert project.mine(folder) == saved
    (both := tmp_path / "all.jsonl").write_text(lines(project.graph.pulls + project.graph.issues))
    assert project.mine(both) == saved


def test_the_product_is_found_in_a_backup_of_many(project, saved, tmp_path):
    (tmp_path / "backup/repositories/other/issues").mkdir(parents=True)
    folder = project.dump.rename(tmp_path / "backup/repositories/Tool")
    (folder / "issues/._1.json").write_bytes(b"\0\5\26\7")
    (folder / "issues/attachments").mkdir()
    assert project.mine(tmp_path / "backup") == saved


def test_the_newest_state_of_an_issue_wins(project, saved):
    earlier = project.graph.issues[0] | {"state": "open", "updated_at": "2026-02-02T00:00:00Z"}
    (project.dump / "issues.jsonl").write_text(lines([earlier]))
    assert project.mine(project.dump) == saved


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("issues.jsonl", b'\n{"number": 2, "tit', r"issues.jsonl, line 2 is not valid JSON"),
        ("issues/2.json", b"", r"2.json is not valid JSON"),
        ("issues.json", b'[{"number": 2, "title": "", "state": "CLOSED"}]', r"item 1 is not .*created_at"),
        ("issues.jsonl", b"7", r"line 1 is not an issue"),
        ("issues.jsonl", "{}".encode("utf-16"), r"save it as UTF-8"),
        ("pulls.jsonl.gz", gzip.compress(b"\n" * 99, mtime=0)[:-9], r"pulls.jsonl.gz .*is whole"),
        ("pulls.jsonl.gz", gzip.compress(b" " * 9000, mtime=0), r"line 1 is over"),
    ],
    ids=["cut", "empty", "other shape", "no object", "utf-16", "cut gzip", "too large"],
)
def test_a_damaged_dump_is_refused_with_the_place(project, monkeypatch, name, content, message):
    monkeypatch.setattr(files, "LARGEST_OBJECT", 8000)
    project.save_dump()
    (project.dump / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        project.mine(project.dump)


def test_a_dump_past_the_limit_is_refused_as_saved_or_once_unzipped(project, monkeypatch, tmp_path):
    with (huge := tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(files.LARGEST_DUMP + 1)
    with pytest.raises(InputError, match=r"huge.jsonl is over 8 GiB"):
        project.mine(huge)
    monkeypatch.setattr(files, "LARGEST_DUMP", 1000)
    (zipped := tmp_path / "issues.jsonl.gz").write_bytes(gzip.compress(b"\n" * 1001))
    with pytest.raises(InputError, match=r"issues.jsonl.gz is over"):
        project.mine(zipped)


def test_a_missing_empty_or_foreign_dump_is_refused(project):
    with pytest.raises(InputError, match="does not exist"):
        project.mine(project.dump)
    project.save_dump()
    with pytest.raises(InputError, match="holds no dump"):
        project.mine(project.dump)
    project.graph.name = "other/repo"
    project.pull(10, sha="e" * 40)
    project.save_dump()
    with pytest.raises(InputError, match="holds no issues"):
        project.mine(project.dump)
    project.issue(1)
    project.save_dump()
    with pytest.raises(InputError, match="is of other/repo"):
        project.mine(project.dump)


def test_a_dump_without_pull_requests_is_mined_with_a_warning(project, caplog):
    project.issue(1)
    project.save_dump()
    assert len(project.mine(project.dump).issues) == 1
    assert "holds no pull requests" in caplog.text


def test_the_clone_supplies_what_a_dump_omits_of_commits(project):
    project.issue(1)
    base, *commits = (project.commit(message) for message in ("Unrelated", "Mend", "Add a test"))
    project.pull(10, "Fixes #1", sha=commits[-1], commits=commits)["base"]["sha"] = base
    for listed in ([{"sha": sha} for sha in commits], []):
        project.graph.pulls[0]["commit_data"] = listed
        project.save_dump()
        (change,) = project.mine(project.dump).issues[0].changes
        assert [commit.message for commit in change.commits] == ["Mend", "Add a test"]


def test_a_repeat_reads_the_dump_only_if_something_changed(project, saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(stage, "read_dump")
        assert project.mine(project.dump) == saved
    project.commit("Fixes #1")
    assert len(project.mine(project.dump).issues[0].changes) == 2
    project.graph.issues[0]["title"] = "Café crashed"
    project.save_dump()
    assert project.mine(project.dump).issues[0].title == "Café crashed"
    assert project.mine(project.dump, until="2026-01-15").issues == []
