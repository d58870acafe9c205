"""Verifying bare fix commits, with no issue and no workspace. The clone is only read."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from escapes.errors import InputError
from escapes.git.repo import GitError, Repo
from escapes.sandbox.files import scratch_folder
from escapes.verify.evidence import Evidence, Question, read_evidence, undated
from escapes.verify.mainline import snapshot_commit
from escapes.verify.running import Execution
from escapes.verify.workers import CORES


def trace(
    clone: Path, revisions: list[str], snapshot: datetime | None, *, execute: bool, cache: Path | None
) -> list[Evidence]:
    """Without a `cache`, environments and logs last only as long as the call."""
    repo = _open(clone)
    snapshot_sha = snapshot_commit(repo, snapshot, str(clone)) if snapshot else None
    questions = [_question(repo, revision, snapshot_sha) for revision in revisions]
    with scratch_folder(Path(tempfile.gettempdir())) as scratch, ThreadPoolExecutor(CORES) as pool:
        traced = pool.map(lambda question: _read(repo, question), questions)
        if execute:
            traced = pool.map(Execution(repo, snapshot_sha, cache or scratch).add_to, traced)
        return list(traced)


def _open(clone: Path) -> Repo:
    try:
        return Repo(Path(Repo(clone).text("rev-parse", "--absolute-git-dir").removesuffix("\n")))
    except GitError:
        raise InputError(f"{clone} is not a git repository: give the folder of a clone") from None


def _question(repo: Repo, revision: str, snapshot_sha: str | None) -> Question:
    fix = repo.resolve(revision.strip())
    if fix is None:
        raise InputError(f"{revision!r} is not a commit of {repo.path}: check it, or fetch it first")
    commit = repo.commit(fix)
    if commit.parents:
        return Question(pre_fix=commit.parents[0], fix=fix, snapshot_sha=snapshot_sha, words=commit.message)
    if repo.is_shallow():
        raise InputError(f"{repo.path} is shallow, and ends at {fix[:10]}: run `git fetch --unshallow` in it")
    raise InputError(f"{fix[:10]} is the first commit, so it fixes nothing: give the commit of a fix")


def _read(repo: Repo, question: Question) -> Evidence:
    try:
        return read_evidence(repo, question)
    except GitError as error:
        return undated(question, [], str(error))
