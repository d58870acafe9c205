"""What `build --no-execute` costs on Cython's whole tracker since 2018, and what a repeat costs.

python bench/speed/whole_tracker.py [--without-prefect] [--workspace DIR]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import settings
import tomli_w

PRODUCT = "cython/cython"
COMMAND = ["-m", "escapes", "build", "--no-execute"]
STAGES = """
import pathlib
from escapes.mine.stage import mine_product
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.verify.stage import verify_product
from escapes.workspace.layout import Workspace
workspace = Workspace.open(pathlib.Path())
mine_product(workspace, workspace.config.products[0])
verify_product(workspace, workspace.config.products[0], execute=False)
assemble(workspace)
freeze(workspace)
"""


def megabytes(process):
    """Of it and all that it started, with shared pages counted once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 1e6


def measure(title, root, arguments):
    wall, cpu, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with psutil.Popen([sys.executable, *arguments], cwd=root, stdout=subprocess.DEVNULL) as build:
        while build.poll() is None:
            peak = max(peak, megabytes(build))
            time.sleep(0.25)
    if build.returncode:
        sys.exit("The build failed.")
    wall, cpu = time.perf_counter() - wall, sum(os.times()[2:4]) - cpu
    print(f"{title}: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-prefect", action="store_true", help="call the stages as functions")
    parser.add_argument("--workspace", type=Path, help="a new folder in which to keep the workspace")
    options = parser.parse_args()
    tracker = settings.corpus() / "trackers" / PRODUCT.replace("/", "__")
    product = {"repo": PRODUCT, "clone": str(settings.clone(PRODUCT)), "tracker": str(tracker)}
    with tempfile.TemporaryDirectory() as scratch:
        root = options.workspace or Path(scratch, "workspace")
        root.mkdir()
        config = {"name": "whole", "snapshot": "2018-01-01", "products": [product]}
        (root / "escapes.toml").write_text(tomli_w.dumps(config))
        for title in ("First", "Again"):
            measure(title, root, ["-c", STAGES] if options.without_prefect else COMMAND)


if __name__ == "__main__":
    main()
