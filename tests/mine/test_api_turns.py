"""Miners that share a workspace ask one at a time, whatever process they are in."""

import subprocess
import sys
import time
from itertools import pairwise

from escapes.mine.cloning import clone_product
from support.github_project import NAME
from support.github_server import Reply
from support.workspaces import make_workspace

MINER = """
import pathlib, sys
from escapes.mine.github import source
from escapes.mine.stage import mine_product
from escapes.workspace.layout import Workspace
workspace = Workspace.open(pathlib.Path())
print(flush=True)
sys.stdin.read()
mine_product(workspace, workspace.product(sys.argv[1]))
"""


def test_processes_take_turns_and_all_wait_out_a_limit_that_one_met(project):
    project.issue(1)
    project.pull(10, "Fixes #1")
    names = [NAME, "acme/former-name"]
    project.graph.former_names = names[1:]
    products = [{"repo": name, "clone": str(project.history.path)} for name in names]
    workspace = make_workspace(
        project.root / "both", products=products, github={"api_url": project.github.api_url}
    )
    spans = []

    def slowly(request):
        is_first, start = len(project.github.queries) == 1, time.monotonic()
        time.sleep(0.1)
        spans.append((start, time.monotonic()))
        return Reply(429, headers={"retry-after": 1}) if is_first else None

    project.github.fault = slowly
    miners = []
    for name in names:
        clone_product(workspace, workspace.product(name))
        command, pipe = [sys.executable, "-c", MINER, name], subprocess.PIPE
        miners.append(subprocess.Popen(command, cwd=workspace.root, stdin=pipe, stdout=pipe))
    for miner in miners:
        with miner.stdout:
            miner.stdout.readline()
    for miner in miners:
        miner.stdin.close()
    assert [miner.wait() for miner in miners] == [0, 0]

    gaps = [later[0] - earlier[1] for earlier, later in pairwise(sorted(spans))]
    assert len(gaps) == 6
    assert gaps[0] >= 1 and min(gaps) >= 0
