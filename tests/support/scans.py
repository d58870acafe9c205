"""A workspace with one cloned product, and a way to run an arm on it."""

from escapes.arms.plan import RunRequest, plan_runs, products_to_run
from escapes.arms.stage import run_scan
from escapes.git.clone import sync_clone
from support.history import History
from support.workspaces import make_workspace

PRODUCT = "acme/tool"


class Scans:
    def __init__(self, folder, files):
        self.root = folder / "workspace"
        self.history = History(folder / "tool")
        self.commit = self.history.commit(files, at="2025-06-01")
        self.later = self.history.commit({"later.py": "the_fix\n"}, at="2026-03-01")
        self.configure()
        sync_clone(str(self.history.path), self.workspace.clone(PRODUCT))

    def configure(self, setup="true", cap_usd=10, **arm):
        product = {"repo": PRODUCT, "clone": "../tool", "tracker": "../dumps/tool", "setup": setup}
        self.workspace = make_workspace(self.root, products=[product], arms={"mine": arm}, cap_usd=cap_usd)

    def run(self, arm="mine", label="first", **options):
        request = RunRequest(arm=arm, label=label, **options)
        return [
            run_scan(self.workspace, request, key)
            for product in products_to_run(self.workspace, request)
            for key in plan_runs(self.workspace, request, product)
        ]
