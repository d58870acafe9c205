"""Verifying bare fix commits, with no issue and no workspace. The clone is only read."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from escapes.errors import InputError
from escapes.git.repo import GitError, Repo
from escapes.sandbox.files import scratch_folder
from escapes.verify.evidence import THREADS, Evidence, read_evidence, undated
from escapes.verify.mainline import is_shallow, snapshot_commit


def trace(clone: Path, revisions: list[str], snapshot: datetime | None, *, execute: bool) -> list[Evidence]:
    repo = _open(clone)
    fixes = [_with_parent(repo, revision) for revision in revisions]
    snapshot_sha = snapshot_commit(repo, snapshot, str(clone)) if snapshot else None
    with ThreadPoolExecutor(THREADS) as pool:
        traced = list(pool.map(lambda commits: _read(repo, commits, snapshot_sha), fixes))
    if not execute:
        return traced
    with scratch_folder(Path(tempfile.gettempdir())) as cache:
        return [evidence.executed(repo, snapshot_sha, cache) for evidence in traced]


def _open(clone: Path) -> Repo:
    try:
        return Repo(Path(Repo(clone).text("rev-parse", "--absolute-git-dir").removesuffix("\n")))
    except GitError:
        raise InputError(f"{clone} is not a git repository: give the folder of a clone") from None


def _with_parent(repo: Repo, revision: str) -> tuple[str, str]:
    fix = repo.resolve(revision.strip())
    if fix is None:
        raise InputError(f"{revision!r} is not a commit of {repo.path}: check it, or fetch it first")
    if parents := repo.commit(fix).parents:
        return parents[0], fix
    if is_shallow(repo):
        raise InputError(f"{repo.path} is shallow, and ends at {fix[:10]}: run `git fetch --unshallow` in it")
    raise InputError(f"{fix[:10]} is the first commit, so it fixes nothing: give the commit of a fix")


def _read(repo: Repo, commits: tuple[str, str], snapshot_sha: str | None) -> Evidence:
    try:
        return read_evidence(repo, commits, snapshot_sha)
    except GitError as error:
        return undated(commits, [], str(error))
