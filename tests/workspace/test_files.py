import pytest

from escapes.errors import InputError
from escapes.records.entry import Entry
from escapes.workspace.files import json_lines, read_record, read_records, replacing, write_bytes
from support.history import History
from support.workspaces import make_entry, make_workspace


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "record.json"
    write_bytes(path, b"old")
    with pytest.raises(OSError, match="full"), replacing(path) as draft:
        draft.write_bytes(b"ne")
        raise OSError("full")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("record.json", b"old")]


def test_any_line_break_in_a_users_words_survives_json_lines(tmp_path):
    entries = [make_entry(words="one\ntwo\r\u2028three\x85\x0c"), make_entry(number=2)]
    write_bytes(tmp_path / "entries.jsonl", json_lines(entries))
    assert read_records(tmp_path / "entries.jsonl", Entry) == entries


def test_a_record_from_a_newer_release_is_refused(tmp_path):
    path = tmp_path / "entry.json"
    path.write_bytes(make_entry().canonical().replace(b'"formatVersion":1', b'"formatVersion":2'))
    with pytest.raises(InputError, match=r"newer release.*formatVersion"):
        read_record(path, Entry)


def test_git_ignores_all_that_is_sealed_but_its_readme(tmp_path):
    history = History(tmp_path)
    write_bytes(make_workspace(tmp_path).results, b"{}")
    untracked = history.git("ls-files", "--others", "--exclude-standard").split()
    assert untracked == ["escapes.toml", "sealed/README.md"]
