"""How many real fixes can be shown executable with no recipe? With --cache, no test is run twice.

python bench/speed/executable.py [--cache DIR] [--only TEXT] [owner/name ...]
"""

import argparse
import gzip
import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import settings

from escapes.git.repo import Repo
from escapes.verify.dating.sites import fix_sites
from escapes.verify.execution.prove import prove


def known_fixes(repos, only):
    for path in sorted((settings.corpus() / "bugs").glob("*.jsonl.gz")):
        for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            if (
                row["git"]["fix_commit"]
                and row["repo"] in (repos or [row["repo"]])
                and only in row["instance_id"]
            ):
                yield row


def proven(row, cache):
    repo, fix, pre_fix = (
        Repo(settings.clone(row["repo"])),
        row["git"]["fix_commit"],
        row["git"]["fix_first_parent"],
    )
    _, tests = fix_sites(repo, pre_fix, fix)
    return prove(repo, pre_fix=pre_fix, fix=fix, snapshot_sha=None, tests=tests, cache=cache)


def show(title, proofs):
    executable, telling = sum(it.executable for it in proofs), sum(it.proof.shows_the_bug for it in proofs)
    share = executable / len(proofs)
    print(f"{title}: {executable}/{len(proofs)} executable ({share:.0%}); {telling} show the bug")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="*", metavar="owner/name")
    parser.add_argument("--cache", type=Path, help="keep environments, results and logs here")
    parser.add_argument("--only", default="", help="only the fixes whose id holds this")
    arguments = parser.parse_args()
    groups = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for row in known_fixes(arguments.repos, arguments.only):
            cpu = sum(os.times()[:4])
            result = proven(row, arguments.cache or Path(scratch))
            spent = sum(os.times()[:4]) - cpu
            print(
                f"{row['instance_id']} [{result.proof.logs}, {spent:.1f} s of CPU]: {result.proof.summary}",
                flush=True,
            )
            groups[row["repo"]].append(result)
    for repo, proofs in groups.items():
        show(repo, proofs)
    if groups:
        show("All", [it for proofs in groups.values() for it in proofs])


if __name__ == "__main__":
    main()
