"""Dating from history: how often its first guess is right, and what it costs beside PyDriller.

python bench/speed/dating.py [--cost OWNER/NAME...]

For the comparison, set ESCAPES_PYDRILLER to a Python that has PyDriller installed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import settings

from escapes.git.clone import sync_clone
from escapes.git.repo import GitError, Repo
from escapes.verify.dating.origin import date_fault
from escapes.verify.landing import changes_source

FIXES = 60
# Each runs in a process of its own, and is charged for its start and for every git that it runs.
OURS = """
import pathlib, sys
from escapes.git.repo import Repo
from escapes.verify.dating.origin import date_fault
repo = Repo(pathlib.Path(sys.argv[1]))
snapshot = sys.argv[-1].split("..")[0]  # Before the oldest fix. We say what was live too.
for pair in sys.argv[2:]:
    date_fault(repo, *pair.split(".."), snapshot_sha=snapshot, reported_at=None)
"""
PYDRILLER = """
import sys, pydriller
git = pydriller.Git(sys.argv[1])
for pair in sys.argv[2:]:
    git.get_commits_last_modified_lines(git.get_commit(pair.split("..")[1]))
"""


def first_guess(repo, fix):
    """It is given no words, so the fix's message, which names the culprit, is hidden."""
    pre_fix = repo.commit(fix).parents[0]
    return date_fault(repo, pre_fix, fix, snapshot_sha=None, reported_at=None).introduced_sha


def show_accuracy():
    lines = (settings.corpus() / "truth/introducing-commits.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if settings.clone(row["repo"]).exists()]
    right = [
        first_guess(Repo(settings.clone(it["repo"])), it["fix_sha"]) in it["inducing_shas"] for it in rows
    ]
    print(f"First guess right: {sum(right)} of {len(rows)}, {sum(right) / len(rows):.1%}")
    print(f"  {len(lines) - len(rows)} more have no clone here")


def latest_fixes(repo):
    """Commits that say "fix" and change source, less those that this clone can't read."""
    for commit in repo.log("--no-merges", "-2000", "HEAD"):
        if commit.parents and re.search(r"(?i)\bfix", commit.message.partition("\n")[0]):
            try:
                repo.run("diff-tree", "--patch", commit.sha)
            except GitError:
                continue
            if changes_source(repo, commit.parents[0], commit.sha):
                yield f"{commit.parents[0]}..{commit.sha}"


def cpu_seconds(python, program, *arguments):
    start = sum(os.times()[2:4])
    subprocess.run([python, "-c", program, *arguments], check=True)
    return sum(os.times()[2:4]) - start


def show_cost(product):
    with tempfile.TemporaryDirectory() as scratch:
        # Both read the same copy, with its commit graph. PyDriller wants a `.git`, and writes to its config.
        repo = sync_clone(str(settings.clone(product)), Path(scratch, ".git"))
        repo.run("config", "core.bare", "false")
        fixes = list(islice(latest_fixes(repo), FIXES))
        ours = cpu_seconds(sys.executable, OURS, repo.path, *fixes)
        print(f"{product}, {len(fixes)} fixes: {ours:.1f} s of CPU")
        if python := os.environ.get("ESCAPES_PYDRILLER"):
            theirs = cpu_seconds(python, PYDRILLER, scratch, *fixes)
            print(f"  PyDriller: {theirs:.1f} s, {theirs / ours:.1f} times as much")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cost", nargs="+", metavar="OWNER/NAME", help="time these, and skip the accuracy")
    if products := parser.parse_args().cost:
        for product in products:
            show_cost(product)
    else:
        show_accuracy()
