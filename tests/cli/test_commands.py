import subprocess
import sys
from pathlib import Path

import click
import pytest

from escapes.cli.main import main
from support.cli import escapes
from support.workspaces import make_workspace

MANUAL = Path(__file__).parents[2] / "docs/commands.md"


def commands(group=main, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_in_the_manual():
    text = MANUAL.read_text()
    missing = [name for name, _ in commands() if f"`{name}" not in text]
    options = {option for _, command in commands() for each in command.params for option in each.opts}
    missing += [option for option in options if option.startswith("--") and option not in text]
    assert not missing


def test_the_quick_commands_do_not_import_prefect(tmp_path):
    make_workspace(tmp_path)
    for args in (
        ["--help"],
        ["query", "SELECT 1"],
        ["check"],
        ["score", "--label", "a"],
        ["explain", "a/b#1"],
    ):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "escapes", *args],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "click" in imported
        assert "prefect" not in imported


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["build"], "No escapes.toml"),
        (["init", "tool", "--snapshot", "2026-01-01"], "write owner/name"),
        (["init", "acme/tool", "--snapshot", "soon"], "is not a date"),
        (["run", "--arm", "static", "--label", "../a"], "not a usable name"),
        (["run", "--arm", "static", "--label", "a", "--cap-usd", "nan"], "not an amount of dollars"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(tmp_path, args, message):
    assert message in escapes(tmp_path, *args, expect=2).stderr
