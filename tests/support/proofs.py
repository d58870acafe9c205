"""Proving the last commit of a small history."""

from escapes.verify.dating.sites import fix_sites
from escapes.verify.execution.prove import prove


def proven(history, cache, snapshot=None):
    fix, pre_fix = history.git("rev-parse", "HEAD", "HEAD~").split()
    _, tests = fix_sites(history.repo, pre_fix, fix)
    return prove(history.repo, pre_fix=pre_fix, fix=fix, snapshot_sha=snapshot, tests=tests, cache=cache)


def output(environment, command, *where):
    with environment.sandbox(*where) as sandbox:
        return sandbox.run(command).output.strip()
