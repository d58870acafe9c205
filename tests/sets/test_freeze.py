import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from click.testing import CliRunner

from escapes.cli.main import main
from escapes.errors import InputError, SealBroken
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.workspace.seal import DATABASE, ENTRIES, check_seal
from support.sets import assembled_workspace, save_verification, verified_workspace
from support.workspaces import make_entry

BUGS = [make_entry("acme/tool", 1, words="It crashes on é."), make_entry("acme/tool", 2), make_entry("b/app")]


def contents(workspace):
    return {path.name: path.read_bytes() for path in workspace.frozen_set.iterdir()}


@pytest.fixture
def workspace(tmp_path):
    return assembled_workspace(tmp_path / "one", BUGS)


def test_the_hash_depends_on_neither_order_nor_place(workspace, tmp_path):
    other = assembled_workspace(tmp_path / "two", BUGS[::-1], snapshot="2025-12-31T19:00:00-05:00")
    assert freeze(workspace).hash == freeze(other).hash


def test_the_set_has_its_own_database(workspace):
    freeze(workspace)
    with duckdb.connect(workspace.frozen_set / DATABASE, read_only=True) as database:
        assert database.sql("select id from entries order by id").fetchall() == [(bug.id,) for bug in BUGS]


def test_the_same_content_changes_nothing_and_other_content_is_refused(workspace):
    frozen, before = freeze(workspace), contents(workspace)
    assert freeze(workspace) == frozen
    assemble(workspace, max_per_product=1)
    with pytest.raises(InputError, match=r"already frozen with other content.*another `name`"):
        freeze(workspace)
    assert contents(workspace) == before


def test_an_outdated_assembly_is_not_frozen(workspace):
    save_verification(workspace, "acme/tool", BUGS[:1])
    with pytest.raises(InputError, match="run `escapes assemble` again"):
        freeze(workspace)


def test_an_earlier_assembly_is_not_frozen_after_a_failed_one(workspace):
    with pytest.raises(InputError, match="would be empty"):
        assemble(workspace, min_per_product=9)
    with pytest.raises(InputError, match="has not been assembled"):
        freeze(workspace)


def test_commands_at_once_freeze_one_set(workspace):
    with ThreadPoolExecutor() as pool:
        assert len({frozen.hash for frozen in pool.map(freeze, [workspace] * 4)}) == 1


def test_a_kill_leaves_no_set_and_the_next_command_finishes(workspace):
    killed_before_the_database = """
import os, pathlib, escapes.sets.freeze as module
module.write_set_database = lambda *_: os.kill(os.getpid(), 9)
module.freeze(module.Workspace.open(pathlib.Path.cwd()))
"""
    killed = subprocess.run([sys.executable, "-c", killed_before_the_database], cwd=workspace.root)
    assert killed.returncode == -9
    assert not list(workspace.sets.glob("*"))
    assert freeze(workspace).entries == BUGS


def test_any_altered_added_or_missing_byte_breaks_the_seal(workspace):
    frozen, chance = freeze(workspace), random.Random(0)
    for name, content in contents(workspace).items():
        path = workspace.frozen_set / name
        versions = [content + b"\n", content[:-1]]
        for place in {0, len(content) - 1, *chance.sample(range(len(content)), 20)}:
            altered = content[place] ^ chance.randrange(1, 256)
            versions.append(content[:place] + bytes([altered]) + content[place + 1 :])
        for version in versions:
            path.write_bytes(version)
            with pytest.raises(SealBroken):
                check_seal(workspace.frozen_set)
        path.unlink()
        with pytest.raises(SealBroken, match=f"{name} is missing"):
            check_seal(workspace.frozen_set)
        path.write_bytes(content)
    assert check_seal(workspace.frozen_set) == frozen.hash


def test_a_write_to_the_database_that_is_only_in_its_log_breaks_the_seal(workspace):
    freeze(workspace)
    with duckdb.connect(workspace.frozen_set / DATABASE) as database:
        database.sql("create table added as select 1")
        with pytest.raises(SealBroken):
            check_seal(workspace.frozen_set)


def test_check_prints_the_hash_or_names_the_altered_file(tmp_path, monkeypatch):
    workspace = verified_workspace(tmp_path, BUGS)
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["check"]).exit_code == 2
    assemble(workspace)
    assert freeze(workspace).hash in CliRunner().invoke(main, ["check"]).stdout
    (workspace.frozen_set / ENTRIES).write_text("")
    result = CliRunner().invoke(main, ["check"])
    assert (result.exit_code, ENTRIES in result.stderr) == (1, True)
