from datetime import UTC, datetime

import pytest

from escapes.errors import InputError
from escapes.workspace.create import create_workspace
from escapes.workspace.layout import Workspace, folder_name

CLEAN = 'name = "a"\nsnapshot = 2026-01-01\n\n[[products]]\nrepo = "acme/tool"\n'


def open_config(folder, text):
    (folder / "escapes.toml").write_bytes(text.encode())
    return Workspace.open(folder).config


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("2026-01-01", '"2026-01-01"'),
        CLEAN.replace("2026-01-01", "2026-01-01T00:00:00"),
        CLEAN.replace("2026-01-01", "2025-12-31T19:00:00-05:00"),
        CLEAN.replace("acme/tool", " Acme/Tool "),
        CLEAN + 'direction = "a"\nreporters = "Users "\n',
        CLEAN.replace("acme/tool", "https://github.com/acme/tool/"),
        CLEAN.replace("acme/tool", "github.com/acme/tool.git"),
        CLEAN.replace("acme/tool", "git@github.com:acme/tool.git"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, text):
    assert open_config(tmp_path, text) == open_config(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_per_prodcut = 3\n" + CLEAN, "max_per_prodcut: unknown key.*`max_per_product`"),
        (CLEAN + "total_cap_usd = 5\n", r"products\[1\].total_cap_usd: .* top of the file"),
        (CLEAN + "[judge]\nmodel = 'm'\nmounts = []\n", "judge.mounts: .* another table"),
        (CLEAN + "[arms.tool]\ncomand = 'x'\n", "arms.tool.comand: .*`command`"),
        (CLEAN + "[arms.tool]\nmounts = '/opt'\n", "arms.tool.mounts: it should be a list"),
        (CLEAN + "[arms.codex]\neffort = 'High'\n", "arms.codex.effort: .* lower case"),
        (CLEAN + "[prices.m-5.5]\ninput = 1\noutput = 2\n", r'needs quotes, as in \[prices."m-5.5"\]'),
        (CLEAN.replace("[[products]]", "[products]"), r"products: .*\[\[double brackets"),
        (CLEAN.replace('"a"', "2026-01-01"), "name: it should be text, in quotes"),
        (CLEAN + "clone = ''\n", "clone: it is empty"),
        ("cap_usd = true\n" + CLEAN, "cap_usd: it can't be true or false"),
        ("cap_usd = '$10'\n" + CLEAN, "cap_usd: it should be a plain number"),
        ("reproduction_seconds = inf\n" + CLEAN, "reproduction_seconds"),
        (CLEAN + "tacker = 'x'\n", r"products\[1\].tacker: unknown key"),
        (CLEAN.replace("2026-01-01", '"01/02/2026"'), "snapshot: '01/02/2026' is not a date"),
        (CLEAN.replace("acme/tool", "tool"), "not a repository"),
        (CLEAN.replace("acme/tool", "acme/.."), "not a repository"),
        (CLEAN.replace('"a"', '"../a"'), "name: .* is not a usable name"),
        (CLEAN + '[[products]]\nrepo = "ACME/tool"\n', "acme/tool is listed 2 times"),
        ("until = 2025-01-01\n" + CLEAN, "`until` must be later"),
        ("cap_usd = inf\n" + CLEAN, "cap_usd"),
        (CLEAN + "direction = \n", "not valid TOML.*line 6"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, text, message):
    with pytest.raises(InputError, match=f"escapes.toml.*{message}"):
        open_config(tmp_path, text)


def test_init_writes_a_workspace_that_opens(tmp_path):
    config = create_workspace(
        tmp_path, ["https://github.com/Acme/tool", "acme/tool", "acme/app"], "2026-03-01"
    ).config
    assert config.name == "2026-03"
    assert config.snapshot == datetime(2026, 3, 1, tzinfo=UTC)
    assert [product.repo for product in config.products] == ["acme/tool", "acme/app"]
    assert list(config.arms) == ["static"]


def test_init_keeps_a_time_and_its_offset(tmp_path):
    config = create_workspace(tmp_path, ["acme/tool"], "2026-03-01T00:00+02:00").config
    assert config.snapshot == datetime(2026, 2, 28, 22, tzinfo=UTC)


def test_init_never_overwrites(tmp_path):
    (tmp_path / "escapes.toml").write_text(CLEAN)
    with pytest.raises(InputError, match="exists already"):
        create_workspace(tmp_path, ["acme/app"], "2026-03-01")
    assert (tmp_path / "escapes.toml").read_text() == CLEAN


def test_two_products_never_share_a_folder():
    assert folder_name("a_/b") != folder_name("a/_b")
