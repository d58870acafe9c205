"""The default branch's history, and what of it was undone. It is read once for all of a product's issues."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from escapes.errors import InputError
from escapes.git.ancestry import ancestry
from escapes.git.branch_names import is_long_lived
from escapes.git.repo import Commit, Repo

_REVERTED_COMMIT = re.compile(r"\b[Rr]everts commits?\s+([0-9a-f]{7})[0-9a-f]*\b")
# GitHub's button names the pull request in the description, which a squash may drop, and quotes its title.
_REVERTED_PULL = re.compile(
    r'^Reverts (?:[\w.-]+/[\w.-]+)?#(\d{1,9})|\ARevert "(?!Revert).*\((?:#|GH-)(\d{1,9})\)"', re.M
)
_OWN_PULL = re.compile(r"\AMerge pull request #(\d{1,9})|\A.*\((?:#|GH-)(\d{1,9})\)$", re.M)


class Mainline:
    def __init__(self, repo: Repo, since: datetime) -> None:
        self.repo = repo
        self.head = repo.text("rev-parse", "HEAD").strip()
        graph = ancestry(repo)
        graph.load(self.head)
        self.parents = graph.parents
        self._arrivals = graph.arrivals(self.head)
        # Deepening a shallow clone changes these, and with them what blame can say.
        self.roots = sorted(sha for sha in self._arrivals if not self.parents[sha])

        branches = repo.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()
        stable = ["--tags", *(f"refs/heads/{name}" for name in branches if is_long_lived(name))]
        self._released = set(repo.text("rev-list", *stable, "^HEAD", "--").split())

        # One call for the window, in place of one for each change.
        recent = repo.log(f"--since={since:%Y-%m-%d %H:%M:%S %z}", "HEAD", *stable, "--")
        self._commits = {commit.sha: commit for commit in recent}

        self._reverts: dict[str | int | None, list[str]] = defaultdict(list)
        for commit in recent:
            targets = _REVERTED_COMMIT.findall(commit.message) or _pulls(_REVERTED_PULL, commit.message)
            for target in targets:
                self._reverts[target].append(commit.sha)

    def commit(self, sha: str) -> Commit:
        return self._commits.get(sha) or self.repo.commit(sha)

    def first_parents(self, sha: str) -> Iterator[Commit]:
        """The commit itself, and then back to a root."""
        while True:
            yield (commit := self.commit(sha))
            if not commit.parents:
                return
            sha = commit.parents[0]

    def arrival(self, sha: str) -> str | None:
        """The first-parent commit that brought `sha` to the default branch, which may be itself."""
        return self._arrivals.get(sha)

    def is_released(self, sha: str) -> bool:
        """Whether it is off the default branch, but on a stable branch or under a tag."""
        return sha in self._released

    def reverts(self, shas: list[str], pull: int | None) -> list[str]:
        """The other commits that say that they undo one of `shas`, or the pull request."""
        names = [*(sha[:7] for sha in shas), pull]
        return [revert for name in names for revert in self._reverts.get(name, []) if revert not in shas]

    def standing_revert(self, shas: list[str], pull: int | None) -> str | None:
        """One of those reverts that was not undone in turn."""
        for revert in self.reverts(shas, pull):
            arrival = self.arrival(revert)
            # A revert on a stable branch leaves the default branch as it was.
            if arrival or not self.arrival(shas[0]):
                landed = arrival or revert
                pulls = _pulls(_OWN_PULL, self.commit(landed).message)
                if not self.standing_revert([revert, landed], pulls[0] if pulls else None):
                    return revert
        return None


def _pulls(pattern: re.Pattern[str], message: str) -> list[int]:
    return [int("".join(groups)) for groups in pattern.findall(message)]


def snapshot_commit(repo: Repo, snapshot: datetime, name: str) -> str:
    if repo.resolve("HEAD") is None:
        raise InputError(f"{name} has no commits on its default branch: check the clone")
    if sha := repo.commit_before(snapshot):
        return sha
    if repo.is_shallow():
        raise InputError(
            f"The clone of {name} is shallow, and stops short of {snapshot:%Y-%m-%d}: "
            "run `git fetch --unshallow` in it"
        )
    raise InputError(f"{name} has no commit before {snapshot:%Y-%m-%d %H:%M} UTC: choose a later snapshot")
