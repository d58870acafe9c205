"""Labelled cases about a made-up package, and ways to check and run them."""

import json
import shlex
from pathlib import Path

import tomli_w

from escapes.arms.plan import check_request
from escapes.arms.request import RunRequest
from escapes.arms.stage import run_scan
from escapes.cases.check import check_cases
from escapes.cases.stage import enrol
from escapes.cases.trees import Trees
from escapes.mine.cloning import clone_product
from escapes.score.stage import score_label
from support.workspaces import make_workspace

STARTER = Path(__file__).parents[2] / "bench/cases"
NOTES = "`paint.fill` was removed: use `paint.flood`. `paint.line` is deprecated."
FILES = {
    "a.js": "paint.fill(); paint.line();\n",
    "b.js": "const P = require('paint');\nP.fill();\n",
    "c.js": "[].fill(); paint.flood(); refill();\n",
    "README.md": "Call fill.\n",
}
BUMP = {"registry": "npm", "packages": ["paint"], "old": "1.0.0", "new": "2.0.0", "as_of": "2025-06-01"}


def broken(file, symbol, **more):
    return {"file": file, "symbol": symbol, "why": "It is gone.", **more}


def near(file, symbol, trap="same-name-method", **more):
    return {"file": file, "symbol": symbol, "why": "It stays.", "trap": trap, **more}


def site(path, symbol, **more):
    return {"reason": "It is gone.", "location": {"path": path, "symbol": symbol}, **more}


def reports(*sites):
    """A command that hands in these findings."""
    return f'echo {shlex.quote(json.dumps({"findings": sites}))} > "$ESCAPES_FINDINGS"'


class Suite:
    def __init__(self, folder):
        self.folder, self.root = folder / "cases", folder / "workspace"
        self.configure()

    def configure(self, **arms):
        self.workspace = make_workspace(self.root, arms=arms, cap_usd=1)

    def write(self, name="app", files=FILES, notes=NOTES, bump=(), **keys):
        """A key that is None is left out."""
        case = {
            "labelled_by": {"kind": "model"},
            "folder": None if "repo" in keys else "tree",
            "bump": BUMP | {"notes": "notes.md"} | dict(bump),
            "breaks": None if keys.get("negative") else [broken(["a.js", "b.js"], "paint.fill")],
            "near_misses": [near("c.js", "fill"), near("a.js", "line", "deprecated")],
        } | keys
        texts = {f"tree/{path}": text for path, text in files.items()} | {"notes.md": notes}
        texts["case.toml"] = tomli_w.dumps({key: value for key, value in case.items() if value is not None})
        for path, text in texts.items():
            (self.folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name / path).write_text(text)
        return self.folder / name

    def trees(self, clones=None):
        return Trees(self.workspace, clone_product, clones)

    def faults(self, install=False, clones=None):
        checks = check_cases(self.folder, self.trees(clones), install=install)
        return [fault for checked in checks for fault in checked.faults]

    def run(self, arm="grep", label="first", folder=None, clones=None, only=(), **options):
        folder = folder or self.folder
        request = RunRequest(arm=arm, label=label, mode="case", cases=folder, clones=clones, **options)
        check_request(self.workspace, request)
        targets = enrol(folder, label, self.trees(clones), only)
        return [run_scan(self.workspace, job) for job in request.jobs(targets)]

    def score(self, label="first"):
        return score_label(self.workspace, label).cases
