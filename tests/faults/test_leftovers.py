"""What a killed command leaves is swept by a later one, which spares what a running one is using."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from escapes.sandbox.files import scratch_folder, sweep
from escapes.workspace.files import write_bytes

KILLED_AT_WORK = """
import contextlib, os, pathlib, sys
from escapes.sandbox.files import scratch_folder
from escapes.workspace.files import replacing
cache, stack = pathlib.Path(sys.argv[1]), contextlib.ExitStack()
for parent in ("prefect", "scans", "environments/scratch", "reproductions/acme+tool/scratch"):
    (stack.enter_context(scratch_folder(cache / parent)) / "litter").touch()
stack.enter_context(replacing(cache / "record")).write_text("half of something long")
os.kill(os.getpid(), 9)
"""


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_scratch_folders_and_drafts_do_not_pile_up(tmp_path):
    with scratch_folder(tmp_path / "scans") as in_use:
        (in_use / "work").touch()
        before = files_in(tmp_path)
        assert subprocess.run([sys.executable, "-c", KILLED_AT_WORK, tmp_path]).returncode == -9
        assert len(list(tmp_path.rglob("litter"))) == 4
        sweep(tmp_path)
        write_bytes(tmp_path / "record", b"whole")
        assert files_in(tmp_path) == before | {tmp_path / "record"}
    assert (tmp_path / "record").read_bytes() == b"whole"


def test_writers_of_one_file_never_mix(tmp_path):
    path, contents = tmp_path / "record", [bytes([number]) * 1000 * number for number in range(1, 60)]

    def write_and_read(content):
        write_bytes(path, content)
        return path.read_bytes()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_and_read, contents)) <= set(contents)
    assert files_in(tmp_path) == {path}
