"""Matches the corpus's 26 Cython findings, checks each status against the truth, and matches them again.

python bench/speed/matching.py [FOLDER]

The set is told which bugs are truly live, so that only matching is measured.
A folder that is given keeps its set and its environments, but never a reproduction's result.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import settings
import tomli_w

from escapes.arms.importing import Import, import_findings
from escapes.match.stage import match_product
from escapes.mine.cloning import clone_product
from escapes.mine.stage import mine_product
from escapes.records.entry import Correction
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.verify.corrections import record_correction
from escapes.verify.stage import verify_product
from escapes.workspace.layout import CONFIG_FILE, Workspace

PRODUCT, LABEL = "cython/cython", "corpus"


def main(folder: Path) -> int:
    workspace = frozen_workspace(folder)
    for stale in (workspace.cache / "reproductions", workspace.matchings, workspace.runs / LABEL):
        shutil.rmtree(stale, ignore_errors=True)
    for arm in ("sighted", "blind"):
        file = settings.corpus() / "findings" / f"cython-2026-{arm}.json"
        import_findings(workspace, workspace.product(PRODUCT), Import(file, arm, LABEL, unlimited=True))
    with timed("first match"):
        matchings = match_product(workspace, LABEL, PRODUCT)
    with timed("second match"):
        match_product(workspace, LABEL, PRODUCT)

    truth = json.loads((settings.corpus() / "truth" / "cython-2026-sighted.json").read_text())
    expected = {("sighted", row["id"]): row["status_without_judge"] for row in truth}
    expected |= {("blind", f"f{number}"): "unjudged" for number in range(1, 11)}
    verdicts = {(each.arm, verdict.finding_id): verdict for each in matchings for verdict in each.verdicts}
    right = 0
    for (arm, finding), status in expected.items():
        verdict = verdicts.get((arm, finding))
        actual = verdict.status if verdict else "unjudged"
        right += actual == status
        details = f"{len(verdict.evidence):3} runs  {verdict.reason}" if verdict else ""
        print(f"{'ok' if actual == status else 'WRONG':5} {arm:7} {finding:3} {actual:11} {details}")
    faults = [fault for each in matchings for fault in each.incomplete]
    runs = sum(len(verdict.evidence) for verdict in verdicts.values())
    print(f"{right} of {len(expected)} right, in {runs} runs", *faults, sep="\n")
    return int(right < len(expected) or bool(faults))


def frozen_workspace(folder: Path) -> Workspace:
    if not (folder / CONFIG_FILE).exists():
        tracker = settings.corpus() / "trackers" / "cython__cython"
        table = {"repo": PRODUCT, "clone": str(settings.clone(PRODUCT)), "tracker": str(tracker)}
        config = {"name": "2026-01", "snapshot": "2026-01-01", "max_per_product": 100, "products": [table]}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / CONFIG_FILE).write_text(tomli_w.dumps(config))
    workspace = Workspace.open(folder)
    if not workspace.frozen_set.exists():
        product = workspace.product(PRODUCT)
        with timed("building the set"):
            clone_product(workspace, product)
            mine_product(workspace, product)
            for number in truly_live():
                said = Correction(by="the corpus", why="Its tests fail at the snapshot.", live="yes")
                record_correction(workspace, PRODUCT, number, said)
            verify_product(workspace, product, execute=False)
            assemble(workspace)
            freeze(workspace)
    return workspace


def truly_live() -> list[int]:
    lines = (settings.corpus() / "truth" / "cython-2026.jsonl").read_text().splitlines()
    return [row["issue"] for row in map(json.loads, lines) if row["live"]]


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.monotonic(), sum(os.times()[:4])
    yield
    print(f"{step}: {time.monotonic() - wall:.2f} s, {sum(os.times()[:4]) - cpu:.2f} s of CPU", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
