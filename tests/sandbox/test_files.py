import os
import subprocess
import sys

import pytest

from escapes.sandbox.files import UnsafeFile, make_folder, read_file, scratch_folder, write_file


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    (tmp_path / "secret").write_text("secret")
    (root / "link").symlink_to(tmp_path / "secret")
    (root / "door").symlink_to(tmp_path)
    (root / "folder").mkdir()
    os.mkfifo(root / "pipe")
    return root


def test_what_is_written_can_be_read_up_to_a_limit(root):
    write_file(root, "a/b/c.txt", "four")
    assert read_file(root, "a/b/c.txt", 4) == b"four"
    assert read_file(root, "a/none/c.txt", 4) is None
    with pytest.raises(UnsafeFile, match="larger"):
        read_file(root, "a/b/c.txt", 3)


@pytest.mark.parametrize("path", ["link", "door/secret", "../secret", "pipe", "folder", "", "a\0b"])
def test_only_plain_files_inside_are_read(root, path):
    with pytest.raises(UnsafeFile):
        read_file(root, path, 100)


@pytest.mark.parametrize("path", ["door/secret", "../secret", "folder", "{outside}/secret"])
def test_nothing_is_written_outside(root, path):
    with pytest.raises(UnsafeFile):
        write_file(root, path.format(outside=root.parent), "changed")
    assert (root.parent / "secret").read_text() == "secret"


def test_a_link_is_replaced_and_not_followed(root):
    write_file(root, "link", "changed")
    assert ((root / "link").read_text(), (root.parent / "secret").read_text()) == ("changed", "secret")
    with pytest.raises(UnsafeFile):
        make_folder(root, "door")


def test_the_next_scratch_folder_clears_what_a_kill_left_but_not_what_is_in_use(tmp_path):
    script = (
        "import os, pathlib, sys; from escapes.sandbox.files import scratch_folder\n"
        "with scratch_folder(pathlib.Path(sys.argv[1])) as folder: (folder / 'left').touch(); os._exit(0)"
    )
    (tmp_path / "escapes-demo").mkdir()
    with scratch_folder(tmp_path) as in_use:
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        assert list(tmp_path.glob("*/left"))
        with scratch_folder(tmp_path):
            assert in_use.exists() and not list(tmp_path.glob("*/left"))
    assert [path.name for path in tmp_path.iterdir()] == ["escapes-demo"]
