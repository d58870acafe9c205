"""Where a change sits in history: its last commit, and the last state without any of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from escapes.code.paths import role
from escapes.git.branch_names import is_long_lived
from escapes.git.repo import Commit, Repo
from escapes.records.tracker import Change
from escapes.verify.mainline import Mainline
from escapes.verify.rejection import Rejection

_MERGED_BRANCH = re.compile(
    r"Merge (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch |tag )?"
    r"['`\"]?(?:origin/|upstream/)?(?P<branch>[^\s'`\"]+)",
    re.IGNORECASE,
)
_PULL_NUMBER = re.compile(r" \((?:#|GH-)\d+\)$")
_ONE_MERGE = timedelta(seconds=5)


@dataclass(frozen=True)
class Landing:
    change: Change
    pre_fix: str
    fix: str
    commits: list[str]
    """All that it added to the branch, `fix` included."""


def land(mainline: Mainline, change: Change) -> Landing:
    if change.sha is None:
        raise Rejection(4, f"the tracker doesn't say which commit landed {name_of(change)}")
    known = mainline.arrival(change.sha) or mainline.is_released(change.sha)
    sha = change.sha if known else mainline.repo.resolve(change.sha)
    if sha is None:
        raise Rejection(4, f"the clone lacks {change.sha[:10]}, the commit of {name_of(change)}")
    if not mainline.arrival(sha) and not mainline.is_released(sha):
        raise Rejection(3, f"{name_of(change)} reached neither the default branch nor a stable one")
    sha = _own_merge(mainline, sha, change.head_sha) if change.pull else _with_its_merge(mainline, sha)
    own = _own_commits(mainline.first_parents(sha), change)
    # A branch that took in its base and was then fast-forwarded started afresh at that merge.
    inside = {commit.sha for commit in own} | {commit.sha for commit in change.commits}
    outside = [parent for commit in own for parent in commit.parents if parent not in inside]
    before = outside or mainline.commit(sha).parents
    if not before or (own and not own[-1].parents):
        raise Rejection(4, f"the clone has no commit before {name_of(change)}")
    merges = any(len(commit.parents) > 1 for commit in own or [mainline.commit(sha)])
    commits = _between(mainline.repo, before[0], sha) if merges else [it.sha for it in own] or [sha]
    return Landing(change, before[0], sha, commits)


def name_of(change: Change) -> str:
    return f"pull request #{change.pull}" if change.pull else f"commit {(change.sha or '')[:10]}"


def syncs_branches(title: str) -> bool:
    """Whether a merge of this title carries one long-lived branch into another."""
    merge = _MERGED_BRANCH.match(title)
    return bool(merge and is_long_lived(merge["branch"]))


def changes_source(repo: Repo, before: str, after: str) -> bool:
    paths = repo.text("diff-tree", "-r", "-z", "--name-only", before, after, "--").split("\0")[:-1]
    return any(role(path) == "source" for path in paths)


def _own_commits(recent: Iterable[Commit], change: Change) -> list[Commit]:
    """A merge or a squash adds one first-parent commit. A rebase or a fast-forward adds the pull
    request's own, which keep their author dates and subjects though not always their SHAs."""
    shas = {commit.sha for commit in change.commits}
    marks = [(commit.authored_at, _subject(commit.message)) for commit in change.commits]

    def is_own(commit: Commit) -> bool:
        mark = (commit.authored_at, _subject(commit.message))
        if mark in marks:
            marks.remove(mark)
            return True
        return commit.sha in shas

    def was_rebased_by_the_merge(commit: Commit) -> bool:
        squashed = _PULL_NUMBER.search(commit.message.partition("\n")[0])
        rewritten = commit.authored_at < commit.committed_at and len(commit.parents) == 1
        return rewritten and not squashed and abs(commit.committed_at - change.merged_at) <= _ONE_MERGE

    # A dump need not list a pull request's commits.
    return list(takewhile(is_own if change.commits or not change.pull else was_rebased_by_the_merge, recent))


def _own_merge(mainline: Mainline, sha: str, head: str | None) -> str:
    """GitHub credits a pull request that landed as part of a batch to the merge of the whole batch."""
    parents = mainline.commit(sha).parents
    if len(parents) < 2 or head is None or head in (sha, *parents):
        return sha
    batch = map(mainline.commit, _between(mainline.repo, parents[0], sha))
    return next((commit.sha for commit in batch if head in commit.parents[1:]), sha)


def _with_its_merge(mainline: Mainline, sha: str) -> str:
    """The merge that brought a bare commit to the default branch, unless it brought other work too."""
    merge = mainline.arrival(sha)
    if merge is None or merge == sha:
        return sha
    repo = mainline.repo
    title = _subject(mainline.commit(merge).message)
    if title.startswith("Merge pull request") and not syncs_branches(title):
        return merge
    brought = _between(repo, mainline.parents[merge][0], merge)
    others = (other for other in brought if other != sha and len(mainline.parents[other]) == 1)
    if any(changes_source(repo, mainline.parents[other][0], other) for other in others):
        return sha
    return merge if changes_source(repo, mainline.parents[merge][0], merge) else sha


def _between(repo: Repo, before: str, after: str) -> list[str]:
    return repo.text("rev-list", after, f"^{before}", "--").split()


def _subject(message: str) -> str:
    """Without the pull request's number, which some tools add as they land a commit."""
    return _PULL_NUMBER.sub("", message.strip().partition("\n")[0].strip())
