import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from support.cli import escapes
from support.wheel import install_wheel

ROOT = Path(__file__).parent.parent
PROGRAMS = [Path(sys.executable).parent, ROOT / ".tools/node_modules/.bin", ROOT / ".tools/bin"]
os.environ["PATH"] = os.pathsep.join([*map(str, PROGRAMS), os.environ["PATH"]])


def pytest_collection_modifyitems(items):
    """The longest go first, so that the run doesn't end with one core waiting for them."""
    items.sort(key=lambda item: item.path.parent.name != "flows")


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory, worker_id):
    """The demo, run from a wheel once for all the processes of a test run. Copy it before changing it."""
    shared = tmp_path_factory.getbasetemp()
    place = (shared if worker_id == "master" else shared.parent) / "demo-run"
    home, printed = place / "home", place / "printed.txt"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(place / "lock"):
        if not printed.exists():
            program = install_wheel(place / "wheel")
            printed.write_text(escapes(place, "demo", program=program, env={"HOME": str(home)}).stdout)
    return SimpleNamespace(folder=place / "escapes-demo", home=home, printed=printed.read_text())
