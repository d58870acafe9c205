import os

from click.testing import CliRunner

from escapes.cli.main import main


def doctor():
    result = CliRunner().invoke(main, ["doctor"])
    return result.exit_code, " ".join(result.output.split())


def test_a_working_sandbox_passes_without_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, said = doctor()
    assert code == 0 and "ok bubblewrap" in said and "ok node" in said


def test_each_missing_program_comes_with_a_way_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    code, said = doctor()
    assert code == 1
    for remedy in ("apt install bubblewrap", "apt install git", "install -g oxlint", "component add clippy"):
        assert remedy in said


def test_a_bubblewrap_that_cannot_start_is_quoted(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    code, said = doctor()
    assert code == 1 and "missing bubblewrap" in said and "No permissions to create namespace" in said
