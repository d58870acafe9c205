"""How right are mine and verify? Builds a real tracker's entries and holds them against the corpus's truth.

python bench/speed/ground_truth.py [--execute] [--workspace DIR]
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import settings
import tomli_w

from escapes.mine.stage import mine_product
from escapes.verify.stage import verify_product
from escapes.workspace.layout import CONFIG_FILE, Workspace

PRODUCT, SNAPSHOT, TRUTH = "cython/cython", "2026-01-01", "truth/cython-2026.jsonl"


def mined_workspace(root):
    tracker = settings.corpus() / "trackers" / PRODUCT.replace("/", "__")
    product = {"repo": PRODUCT, "clone": str(settings.clone(PRODUCT)), "tracker": str(tracker)}
    root.mkdir(parents=True, exist_ok=True)
    (root / CONFIG_FILE).write_text(
        tomli_w.dumps({"name": "truth", "snapshot": SNAPSHOT, "products": [product]})
    )
    workspace = Workspace.open(root)
    mine_product(workspace, workspace.product(PRODUCT))
    return workspace


def timed_verify(workspace, title, execute=False):
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    verification = verify_product(workspace, workspace.product(PRODUCT), execute=execute)
    print(f"{title}: {time.perf_counter() - wall:.2f} s, {sum(os.times()[:4]) - cpu:.2f} s of CPU")
    return {candidate.issue: candidate for candidate in verification.candidates}


def share(part, whole):
    return f"{len(part) / len(whole):.2f} ({len(part)}/{len(whole)})" if whole else "none"


def show_links(truth, candidates):
    found = {number for number in truth if number in candidates and candidates[number].fix_sha}
    right = {
        number
        for number in found
        if (candidates[number].fix_sha, candidates[number].pre_fix_sha)
        == (truth[number]["fix_sha"], truth[number]["pre_fix_sha"])
    }
    print(f"Linked issues found {share(found, truth)}; right fix and pre-fix SHAs {share(right, found)}")
    print(f"  missed {sorted(truth.keys() - found)}, wrong {sorted(found - right)}")


def show_verdicts(title, truth, field, claimed):
    """Precision is over the issues that the truth decides. A verdict of can't tell is a miss."""
    true = {number for number, row in truth.items() if row[field]}
    decided = {number for number in claimed & truth.keys() if truth[number][field] is not None}
    print(f"{title}: precision {share(decided & true, decided)}, recall {share(decided & true, true)}")
    print(f"  wrong {sorted(decided - true)}, missed {sorted(true - decided)}")
    print(f"  claimed, but undecided by the truth {sorted(claimed - decided)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--execute", action="store_true", help="also run each fix's tests, which is slow")
    parser.add_argument("--workspace", type=Path, help="keep the workspace here, with its caches")
    arguments = parser.parse_args()
    rows = map(json.loads, (settings.corpus() / TRUTH).read_text().splitlines())
    truth = {row["issue"]: row for row in rows}

    with tempfile.TemporaryDirectory() as scratch:
        workspace = mined_workspace(arguments.workspace or Path(scratch))
        timed_verify(workspace, "Verify")
        candidates = timed_verify(workspace, "Verify again")
        show_links(truth, candidates)
        show_verdicts("Accepted as bugs", truth, "is_bug", {n for n, it in candidates.items() if it.accepted})
        show_verdicts("Live, from history", truth, "live", {n for n, it in candidates.items() if it.live})
        if arguments.execute:
            candidates = timed_verify(workspace, "Verify with execution", execute=True)
            show_verdicts(
                "Live, with execution", truth, "live", {n for n, it in candidates.items() if it.live}
            )
            show_verdicts(
                "Executable", truth, "executable", {n for n, it in candidates.items() if it.executable}
            )


if __name__ == "__main__":
    main()
