import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from support.cli import escapes

ROOT = Path(__file__).parent.parent
PROGRAMS = [Path(sys.executable).parent, ROOT / ".tools/node_modules/.bin", ROOT / ".tools/bin"]
os.environ["PATH"] = os.pathsep.join([*map(str, PROGRAMS), os.environ["PATH"]])


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory, worker_id):
    """The finished demo, made once for all the processes of a test run. Copy it before changing it."""
    shared = tmp_path_factory.getbasetemp()
    folder = (shared if worker_id == "master" else shared.parent) / "demo-run"
    printed = folder.with_suffix(".txt")
    with FileLock(folder.with_suffix(".lock")):
        if not printed.exists():
            printed.write_text(escapes(folder.parent, "demo", folder).stdout)
    return SimpleNamespace(folder=folder, printed=printed.read_text())
