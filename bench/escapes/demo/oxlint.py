"""The one program that the demo needs and that no wheel can bring."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

_INSTALL = ("npm", "install", "--ignore-scripts", "--no-package-lock", "--fetch-retries=0", "oxlint@1")


def borrow_oxlint(folder: Path) -> bool:
    """Installs oxlint in `folder` and puts it on this process's PATH. False if it can't be had."""
    programs = folder / "node_modules" / ".bin"
    if not (programs / "oxlint").exists():
        with suppress(FileNotFoundError, subprocess.TimeoutExpired):
            subprocess.run([*_INSTALL, "--prefix", str(folder)], capture_output=True, timeout=120)
    os.environ["PATH"] += os.pathsep + str(programs)
    return shutil.which("oxlint") is not None
