import gzip

import pytest
from click.testing import CliRunner

from escapes.cli.main import main
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.sets.names_in_text import Names
from support.sets import assembled_workspace, save_verification
from support.workspaces import make_entry, make_workspace


@pytest.mark.parametrize(
    "text",
    [
        "acme/tool",
        "We tuned on ACME/Tool.",
        "_acme/tool_",
        "acme/tool#12",
        "https://github.com/acme/tool/issues/1",
        "git@github.com:acme/tool.git",
        r'{"url": "github.com\/acme\/tool"}',
        r'{"text": "one\nacme/tool\ntwo"}',
        "?repo=github.com%2Facme%2Ftool",
        '"instance_id": "acme__tool-1234"',
        "logs/acme__tool-12.json",
        "sweb.eval.x86_64.acme_1776_tool-12:latest",
        "acme/tools and acme/tool",
    ],
)
def test_every_spelling_is_found(text):
    assert list(Names(["other/thing", "acme/tool"]).found_in(text.encode())) == ["acme/tool"]


@pytest.mark.parametrize(
    "text",
    [
        "acme/toolbox acme/tool-ui acme/tool_ui acme/tool.js acme/tool2 acme/tool-2 acme/tool.github.io",
        "notacme/tool not-acme/tool not_acme/tool",
        "acme__toolbox-12 acme__tool-ui-12 acme__tool-3d acme__tool.js-12 notacme__tool-12",
        "a tool from acme",
    ],
)
def test_a_longer_name_is_another_product(text):
    assert not list(Names(["acme/tool"]).found_in(text.encode()))


@pytest.fixture
def guard(tmp_path, monkeypatch):
    make_workspace(tmp_path, products=[{"repo": "acme/tool"}])
    monkeypatch.chdir(tmp_path)
    return lambda *paths: CliRunner().invoke(main, ["guard", *paths])


def test_each_mention_is_named_with_its_file_and_line(tmp_path, guard):
    folder, text = tmp_path / "dev", "café\r\nacme/tool\r\n"
    (folder / "acme__tool").mkdir(parents=True)
    (folder / "acme__tool" / "clean.txt").touch()
    (folder / "latin.txt").write_bytes(text.encode("latin-1"))
    (folder / "loop").symlink_to(folder)
    (folder / "packed.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "wide.txt").write_bytes(text.encode("utf-16"))

    result = guard("dev")

    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "dev/acme__tool: its path names acme/tool",
        "dev/latin.txt:2: names acme/tool",
        "dev/packed.jsonl.gz:2: names acme/tool",
        "dev/wide.txt:2: names acme/tool",
    ]


def test_the_workspaces_own_files_are_searched_only_when_named(tmp_path, guard):
    assembled_workspace(tmp_path, [make_entry()])
    assert [guard(path).exit_code for path in (".", "escapes.toml", "sealed")] == [0, 1, 1]


def test_what_cannot_be_read_is_never_cleared(tmp_path, guard):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"text")[:-4])
    assert [guard(path).exit_code for path in ("cut.gz", "absent")] == [2, 2]


def test_once_a_set_is_frozen_only_its_products_are_held_out(tmp_path, guard):
    workspace = make_workspace(tmp_path, products=[{"repo": "acme/tool"}, {"repo": "acme/tuned"}])
    save_verification(workspace, "acme/tool", [make_entry()])
    save_verification(workspace, "acme/tuned", [], rejected_by=[6])
    (tmp_path / "dev.txt").write_text("acme/tuned\n")
    assert guard("dev.txt").exit_code == 1
    assemble(workspace)
    freeze(workspace)
    assert guard("dev.txt").exit_code == 0
