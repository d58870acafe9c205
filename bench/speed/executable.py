"""How many real fixes can be shown executable with no recipe?

python bench/speed/executable.py [--cache DIR] [--again] [--jobs N] [--only TEXT] [owner/name ...]

With --cache, each fix's result is kept, so a run that was stopped goes on from there.
"""

import argparse
import gzip
import json
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import settings

from escapes.git.repo import Repo
from escapes.records.proof import Proof
from escapes.verify.dating.sites import fix_sites
from escapes.verify.execution.prove import prove
from escapes.workspace.files import read_record, write_record


def known_fixes():
    for path in sorted((settings.corpus() / "bugs").glob("*.jsonl.gz")):
        rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
        yield from (row for row in rows if row["git"]["fix_commit"])


def proof_of(row, cache, again):
    path = cache / "results" / f"{row['instance_id']}.json"
    if again or not path.exists():
        repo = Repo(settings.clone(row["repo"]))
        fix, pre_fix = row["git"]["fix_commit"], row["git"]["fix_first_parent"]
        _, tests = fix_sites(repo, pre_fix, fix)
        proven = prove(repo, pre_fix=pre_fix, fix=fix, snapshot_sha=None, tests=tests, cache=cache)
        write_record(path, proven.proof)
    proof = read_record(path, Proof)
    print(f"{row['instance_id']} [{proof.logs}]: {proof.summary}", flush=True)
    return proof


def show(title, proofs):
    executable, telling = sum(bool(it.fail_to_pass) for it in proofs), sum(it.shows_the_bug for it in proofs)
    share = executable / len(proofs)
    print(f"{title}: {executable}/{len(proofs)} executable ({share:.0%}); {telling} show the bug")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="*", metavar="owner/name")
    parser.add_argument("--cache", type=Path, help="keep environments, results and logs here")
    parser.add_argument("--again", action="store_true", help="judge anew; only what has changed is run")
    parser.add_argument("--jobs", type=int, default=1, help="how many fixes at once")
    parser.add_argument("--only", default="", help="only the fixes whose id holds this")
    arguments = parser.parse_args()
    rows = list(known_fixes())
    if unknown := set(arguments.repos) - {row["repo"] for row in rows}:
        parser.error(f"the corpus has no fix of {', '.join(sorted(unknown))}")
    rows = [row for row in rows if not arguments.repos or row["repo"] in arguments.repos]
    rows = [row for row in rows if arguments.only in row["instance_id"]]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        cache = arguments.cache or Path(scratch)
        proofs = list(pool.map(lambda row: proof_of(row, cache, arguments.again), rows))
    groups = defaultdict(list)
    for row, proof in zip(rows, proofs, strict=True):
        groups[row["repo"]].append(proof)
    for repo, own in groups.items():
        show(repo, own)
    if proofs:
        show("All", proofs)


if __name__ == "__main__":
    main()
