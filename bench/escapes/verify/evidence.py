"""What a fix's commits show: first by reading history, then by running its tests."""

import os
from datetime import datetime
from pathlib import Path
from typing import Self

from escapes.git.repo import Repo
from escapes.records.base import Instant, Record
from escapes.records.entry import Liveness, Site
from escapes.records.proof import Proof
from escapes.verify.dating.origin import date_fault
from escapes.verify.dating.sites import fix_sites

# The work is git's, in other processes, so threads are enough.
THREADS = min(8, os.cpu_count() or 1)


class Evidence(Record):
    fix_sha: str
    pre_fix_sha: str
    introduced_sha: str | None = None
    introduced_at: Instant | None = None
    sites: list[Site]
    tests: list[str]
    executable: bool = False
    proof: Proof | None = None
    snapshot: Liveness
    escaped: bool | None = None
    """Whether the fault was on the default branch before the report."""

    def executed(
        self,
        repo: Repo,
        snapshot_sha: str | None,
        cache: Path,
        setup: str | None = None,
        test: str | None = None,
    ) -> Self:
        return self


def read_evidence(
    repo: Repo,
    commits: tuple[str, str],
    snapshot_sha: str | None,
    *,
    first_attempt: tuple[str, str] | None = None,
    reported_at: datetime | None = None,
    words: str = "",
) -> Evidence:
    """`commits` and `first_attempt` are each a pre-fix commit and a fix."""
    pre_fix, fix = commits
    sites, tests = fix_sites(repo, pre_fix, fix)
    if not sites:
        return undated(commits, tests, "the fix changes no source")
    dated = first_attempt or commits
    origin = date_fault(repo, *dated, snapshot_sha=snapshot_sha, reported_at=reported_at, words=words)
    liveness = origin.liveness
    if snapshot_sha and repo.is_ancestor(fix, snapshot_sha):
        liveness = Liveness(live=False, basis="history", why="the snapshot already holds the fix")
    return Evidence(
        fix_sha=fix,
        pre_fix_sha=pre_fix,
        introduced_sha=origin.introduced_sha,
        introduced_at=origin.introduced_at,
        sites=[
            site.model_copy(update={"snapshot_path": origin.snapshot_paths.get(site.path)}) for site in sites
        ],
        tests=tests,
        snapshot=liveness,
        escaped=origin.escaped,
    )


def undated(commits: tuple[str, str], tests: list[str], why: str) -> Evidence:
    unknown = Liveness(live=None, basis="history", why=why)
    return Evidence(pre_fix_sha=commits[0], fix_sha=commits[1], sites=[], tests=tests, snapshot=unknown)
