"""Requests to mine Cython since 2026-01-01 on the stand-in, and whether they give the dump's set.

Set ESCAPES_SWEBENCH to a folder with swebench 5.0.2 to count its collector too:
    pip install --target DIR --no-deps swebench==5.0.2
    pip install --target DIR 'ghapi<2' unidiff beautifulsoup4 requests
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import settings

from escapes.git.repo import Repo
from escapes.mine.stage import mine_product
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.verify.stage import verify_product

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.github_rest import RestStandIn
from support.github_server import TOKEN, StandIn
from support.workspaces import make_workspace

PRODUCT = "cython/cython"
# Its own `__init__` files import the evaluation harness, which the collector doesn't need.
SWEBENCH = """
import os, sys, types
package = sys.modules["swebench"] = types.ModuleType("swebench")
package.__path__ = [os.path.join(os.environ["PYTHONPATH"], "swebench")]
from swebench.collect import build_dataset, print_pulls
print_pulls.main(sys.argv[1], "pulls.jsonl", "made-up", cutoff_date="20260101")
build_dataset.main("pulls.jsonl", "instances.jsonl", "made-up")
"""


def frozen(workspace):
    verify_product(workspace, workspace.config.products[0], execute=False)
    assemble(workspace)
    return freeze(workspace)


def count_requests(label, github, workspace):
    github.queries.clear()
    tracker = mine_product(workspace, workspace.config.products[0])
    print(f"{label}: {len(github.queries)} requests")
    return tracker


def compare(from_dump, from_api):
    """A dump has no edit history, so it can't say whether a body is the original."""
    dump, api = (
        {issue.number: issue.model_dump(exclude={"words_are_original"}) for issue in tracker.issues}
        for tracker in (from_dump, from_api)
    )
    differing = [number for number in dump | api if dump.get(number) != api.get(number)]
    print(f"Issues that differ between the dump and the API: {len(differing)} of {len(dump)}", *differing)


def check_links(tracker):
    truth = [
        json.loads(line) for line in (settings.corpus() / "truth/cython-2026.jsonl").read_text().splitlines()
    ]
    pulls = {issue.number: [change.pull for change in issue.changes] for issue in tracker.issues}
    found = sum(row["pull"] in pulls.get(row["issue"], []) for row in truth)
    print(f"Known links found, with the right pull request or none: {found} of {len(truth)}")


def count_swebench(folder, dump, repo, root):
    with RestStandIn.of_dump(PRODUCT, dump, repo) as github:
        env = {"PYTHONPATH": str(Path(folder).resolve()), "GH_HOST": github.url}
        command = [sys.executable, "-c", SWEBENCH, PRODUCT]
        subprocess.run(command, cwd=root, env=env, check=True, capture_output=True, timeout=600)
    free = github.paths.count("/rate_limit")
    print(f"swebench's collector: {len(github.paths)} requests, of which {free} ask for the rate limit")


def main(root):
    dump = settings.corpus() / "trackers" / PRODUCT.replace("/", "__")
    product = {"repo": PRODUCT, "clone": str(settings.clone(PRODUCT))}
    offline = make_workspace(root / "dump", products=[product | {"tracker": str(dump)}])
    from_dump = mine_product(offline, offline.config.products[0])
    repo = Repo(offline.clone(PRODUCT))
    os.environ["GITHUB_TOKEN"] = TOKEN
    with StandIn.of_dump(PRODUCT, dump, repo) as github:
        online = make_workspace(root / "api", products=[product], github={"api_url": github.api_url})
        from_api = count_requests("API since 2026", github, online)
        count_requests("The same again", github, online)
    for source, workspace in (("dump", offline), ("API", online)):
        bugs = frozen(workspace)
        live = [entry.issue.number for entry in bugs.entries if entry.snapshot.live]
        print(f"The set from the {source}: {bugs.hash[:16]}, {len(bugs.entries)} entries, live", *live)
    compare(from_dump, from_api)
    check_links(from_api)
    if folder := os.environ.get("ESCAPES_SWEBENCH"):
        count_swebench(folder, dump, repo, root)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
