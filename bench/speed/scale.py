"""Time and memory of the quick commands on made-up studies, up to ten times a real one:
330 products, 2,350 live bugs, 6 arms, 3 repeats and 2 million static hits. A second label has one arm."""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from escapes.records.base import digest
from escapes.workspace.files import write_bytes, write_record
from escapes.workspace.runs import RUN_FILE, findings_file

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.studies import Study, candidate, catch, verdict
from support.workspaces import make_entry, make_run

PRODUCTS, BUGS, REJECTED, HITS = 33, 235, 5000, 200_000
ARMS, REPEATS = ("static", "a", "b", "c", "d", "e"), 3
NEW = {"prompt": "new"}
COMMANDS = {
    "score, building the database": ["score", "--label", "first"],
    "score again": ["score", "--label", "first"],
    "report": ["report"],
    "query the leaderboard": ["query", "FROM leaderboard"],
    "query every finding": ["query", "SELECT arm, status, count(*) FROM findings GROUP BY ALL"],
    "explain": ["explain", "owner/product-0#1"],
    "regress": ["regress", "--baseline", "first", "--candidate", "second"],
    "check": ["check"],
    "--help": ["--help"],
}


def hit(chance, rank):
    """As a line of the stored file: making millions of records would take longer than all that we measure."""
    name, path = f"name_{chance.getrandbits(32):x}", f"src/package/module_{chance.randrange(400)}.py"
    return {
        "formatVersion": 1,
        "id": f"f{rank}",
        "rank": rank,
        "title": f"Undefined name `{name}`",
        "failure": f"`{name}` is used in {path} before anything defines it, so it fails at run time.",
        "files": [path],
        "location": {"path": path, "line": chance.randrange(1, 2000), "symbol": None},
    }


def scan(study, chance, ids, hits, **key):
    content = "".join(json.dumps(hit(chance, rank)) + "\n" for rank in range(1, hits + 1)).encode()
    run = make_run(hits=hits, findings_hash=digest(content), unlimited=hits > 10, **key)
    write_bytes(findings_file(study.workspace, run), content)
    write_record(study.workspace.run(run) / RUN_FILE, run)
    if run.unlimited:
        ranks = chance.sample(range(1, hits + 1), hits // 20)
        verdicts = [verdict(rank, "unjudged", (chance.choice(ids), "located", False)) for rank in ranks]
    else:
        caught = [entry for entry in ids if chance.random() < 0.08]
        execution = {
            "commit": run.commit,
            "purpose": "scan",
            "command": "t",
            "exit_code": 1,
            "output": "x" * 500,
        }
        verdicts = [catch(rank, entry) for rank, entry in enumerate(caught, 1)]
        verdicts += [verdict(rank, "unjudged") for rank in range(len(caught) + 1, hits + 1)]
        verdicts = [each | {"evidence": [execution] * 4} for each in verdicts]
    study.match(run, verdicts, located_by_chance=dict.fromkeys(ids, 0.1))


def make_study(root, times):
    chance = random.Random(1)
    products = [f"owner/product-{number}" for number in range(PRODUCTS * times)]
    entries = [
        make_entry(products[number % len(products)], number + 1, words="It crashes.\n" + "Details. " * 200)
        for number in range(BUGS * times)
    ]
    rejected = [
        candidate(chance.choice(products), 10**5 + number, accepted=False, rule=2, entry_id=None)
        for number in range(REJECTED * times)
    ]
    study = Study(root, entries, rejected)
    for product in products:
        ids = [entry.id for entry in entries if entry.product == product]
        for arm in ARMS:
            hits = -(-HITS // (PRODUCTS * REPEATS)) if arm == "static" else 10
            for repeat in range(1, REPEATS + 1):
                scan(study, chance, ids, hits, product=product, arm=arm, repeat=repeat)
        for repeat in range(1, REPEATS + 1):
            scan(study, chance, ids, 10, product=product, arm="a", repeat=repeat, label="second", hashes=NEW)


def measure(root, arguments):
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "escapes", *arguments], cwd=root, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"escapes {arguments[0]} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return f"{time.perf_counter() - start:.2f} s, {cpu:.2f} s CPU, {usage.ru_maxrss // 1024} MB"


def main():
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            # Apart, or the commands would start with our memory to their name.
            maker = multiprocessing.Process(target=make_study, args=(Path(folder), times))
            maker.start()
            maker.join()
            print(f"{PRODUCTS * times} products, {BUGS * times:,} live bugs, {HITS * times:,} static hits")
            for name, arguments in COMMANDS.items():
                print(f"  {name}: {measure(folder, arguments)}", flush=True)


if __name__ == "__main__":
    main()
