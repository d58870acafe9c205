"""A workspace with one cloned product, and a way to run an arm on it."""

import json
import shlex
import shutil

from escapes.arms.plan import check_request, products_to_run, targets_of
from escapes.arms.request import RunRequest
from escapes.arms.stage import run_scan
from escapes.git.clone import sync_clone
from escapes.records.run import Target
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

    def run_at(self, commit, arm="mine", label="first", mode="snapshot"):
        clone = self.workspace.clone(PRODUCT)
        sync_clone(str(self.history.path), clone)
        target = Target(
            product=PRODUCT,
            mode=mode,
            commit=commit,
            clone=clone,
            setup=self.workspace.product(PRODUCT).setup,
        )
        return run_scan(self.workspace, *RunRequest(arm=arm, label=label, mode=mode).jobs([target]))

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


def writes(count):
    """A command that hands in this many findings."""
    findings = [{"title": f"Bug {number}", "location": "/product/tool.py:1"} for number in range(count)]
    return f'echo {shlex.quote(json.dumps({"findings": findings}))} > "$ESCAPES_FINDINGS"'


def asks(times=1, model="claude-haiku-4-5"):
    """A command that calls the model, and fails at the first refusal."""
    body = json.dumps({"model": model, "max_tokens": 20_000, "messages": [{"role": "user", "content": "Hi"}]})
    script = f"""
import os, urllib.request as web
headers = {{"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}}
call = web.Request(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", {body.encode()}, headers)
for _ in range({times}):
    try:
        print(web.urlopen(call).read().decode(), flush=True)
    except web.HTTPError as refusal:
        exit(refusal.read().decode())
"""
    return f"python3 -c {shlex.quote(script)}"
