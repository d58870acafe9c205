"""A workspace with one cloned product, and a way to run an arm on it."""

import shutil

from escapes.arms.plan import check_request, products_to_run, targets_of
from escapes.arms.request import RunRequest
from escapes.arms.stage import run_scan
from escapes.git.clone import sync_clone
from escapes.workspace.runs import transcript_file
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

    def configure(self, name="mine", setup="true", cap_usd=10, config=None, **arm):
        product = {"repo": PRODUCT, "clone": "../tool", "tracker": "../dumps/tool", "setup": setup}
        config = ({"cap_usd": cap_usd} if cap_usd else {}) | (config or {})
        self.workspace = make_workspace(self.root, products=[product], arms={name: arm}, **config)

    def jobs(self, arm="mine", label="first", **options):
        request = RunRequest(arm=arm, label=label, **options)
        check_request(self.workspace, request)
        [product] = products_to_run(self.workspace, request)
        return request.jobs(targets_of(self.workspace, product, request.mode))

    def run(self, arm="mine", label="first", **options):
        return [run_scan(self.workspace, job) for job in self.jobs(arm, label, **options)]

    def transcript(self, run):
        return transcript_file(self.workspace, run).read_text()


def only_programs(monkeypatch, tmp_path):
    """Leaves git and bubblewrap alone on PATH, in the folder that it returns."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("git", "bwrap"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))
    return programs
