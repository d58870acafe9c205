"""A disk of a few megabytes, which only one program and its children see."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

DISK_BYTES = 48 << 20


def python_on_a_small_disk(folder, *arguments, stdin=""):
    """What it printed. It runs in the tests' folder."""
    folder.mkdir(parents=True)
    mounts = ["--dev-bind", "/", "/", "--size", str(DISK_BYTES), "--tmpfs", folder]
    done = subprocess.run(
        ["bwrap", "--die-with-parent", *mounts, sys.executable, *arguments],
        input=stdin,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fill(ballast, room=0):
    assert shutil.disk_usage(ballast.parent).total == DISK_BYTES, "only a small disk may be filled"
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
    os.truncate(ballast, ballast.stat().st_size - room)
