import json
import shutil

import pytest
from click.testing import CliRunner

from escapes.arms.reading.reader import MOST_BYTES
from escapes.cli.main import main
from escapes.errors import InputError
from escapes.workspace.runs import load_findings, load_runs
from support.scans import PRODUCT, Scans


@pytest.fixture
def scans(tmp_path, monkeypatch):
    scans = Scans(tmp_path, {"tool.py": "print(1)\n"})
    monkeypatch.chdir(scans.root)
    save(scans, 12)
    return scans


def save(scans, count):
    text = json.dumps({"findings": [{"title": f"Bug {number}"} for number in range(count)]}, indent=1)
    (scans.root / "found.json").write_text(text, encoding="utf-8-sig", newline="\r\n")


def import_(*options, label="first"):
    words = ["import", "--arm", "mine", "--label", label, "--product", "Acme/Tool", *options, "found.json"]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_it_clones_and_takes_the_first_ten_on_the_snapshot_commit(scans):
    shutil.rmtree(scans.workspace.clone(PRODUCT))
    assert "only the first 10 of its 12 findings count" in import_().stderr
    [run] = load_runs(scans.workspace, "first")
    assert (run.source, run.commit, run.hits, run.cost_usd, run.cap_usd) == (
        "imported",
        scans.commit,
        10,
        None,
        None,
    )


def test_options_say_which_scan_it_was_even_of_a_commit_newer_than_the_clone(scans):
    newest = scans.history.commit({"new.py": ""}, at="2026-04-01")
    import_("--all", "--repeat", "2", "--cost-usd", "1.5", "--commit", newest[:8].upper())
    [run] = load_runs(scans.workspace, "first")
    assert (run.commit, run.repeat, run.hits, run.unlimited, run.cost_usd) == (newest, 2, 12, True, 1.5)


def test_a_changed_file_replaces_the_earlier_import_but_a_bad_one_does_not(scans):
    import_()
    save(scans, 1)
    import_()
    (scans.root / "found.json").write_text("<html>")
    refused = import_()
    assert refused.exit_code == 2 and "found.json" in refused.stderr
    [run] = load_runs(scans.workspace, "first")
    assert [finding.title for finding in load_findings(scans.workspace, run)] == ["Bug 0"]
    assert len(list(scans.workspace.run(run).glob("findings-*"))) == 1


def test_imports_and_runs_made_here_never_share_a_label(scans):
    scans.configure(command="true")
    made_here = scans.run()
    assert import_().exit_code == 2
    assert load_runs(scans.workspace, "first") == made_here
    import_(label="second")
    with pytest.raises(InputError, match="imported"):
        scans.run(label="second")


def test_an_unknown_commit_and_an_oversized_file_are_refused(scans):
    assert "has no commit abc123" in import_("--commit", "abc123").stderr
    with (scans.root / "found.json").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    assert "limit of 200 MB" in import_().stderr
    assert load_runs(scans.workspace, "first") == []
