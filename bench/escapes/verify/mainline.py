"""The default branch's history, read once for all of a product's issues."""

import re
from collections import defaultdict
from datetime import datetime

from escapes.errors import InputError
from escapes.git.repo import Repo

# The names that projects give to branches that outlive any one change.
LONG_LIVED = re.compile(
    r"(?:main|master|trunk|dev|develop|development|next"
    r"|(?:stable|releases?|maint|maintenance|lts|support)(?:[-_/][\w./-]*)?"
    r"|(?:[a-z]+[-_/])?v?\d+(?:\.(?:\d+|x))+(?:[-_][a-z]+)?|v\d+)",
    re.IGNORECASE,
)
_REVERTS = re.compile(
    r"This reverts commits? (?P<sha>[0-9a-f]{7,40})\b|^Reverts (?:[\w.-]+/[\w.-]+)?#(?P<pull>\d+)"
    r"|\ARevert \".*\((?:#|GH-)(?P<titled>\d+)\)\"",
    re.MULTILINE,
)


class Mainline:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        lines = [line.split() for line in repo.text("rev-list", "--parents", "HEAD", "--").splitlines()]
        self.parents = {sha: parents for sha, *parents in lines}
        self.head = lines[0][0]
        # Deepening a shallow clone changes these, and with them what blame can say.
        self.roots = sorted(sha for sha, parents in self.parents.items() if not parents)
        self._arrivals = self._find_arrivals()
        self._released = self._find_released()
        self._reverts = self._find_reverts()

    def arrival(self, sha: str) -> str | None:
        """The first-parent commit that brought `sha` to the default branch, which may be itself."""
        return self._arrivals.get(sha)

    def is_released(self, sha: str) -> bool:
        """Whether it is off the default branch, but on a stable branch or under a tag."""
        return sha in self._released

    def revert_of(self, shas: list[str], pull: int | None = None) -> str | None:
        """The commit that undid one of `shas` or the pull request, unless that was undone in turn."""
        for name in [*(sha[:7] for sha in shas), f"#{pull}"]:
            for revert in self._reverts.get(name, []):
                if revert not in shas and not self._is_undone(revert):
                    return revert
        return None

    def _is_undone(self, sha: str) -> bool:
        return any(not self._is_undone(revert) for revert in self._reverts.get(sha[:7], []))

    def _find_arrivals(self) -> dict[str, str]:
        line = [self.head]
        while parents := self.parents[line[-1]]:
            line.append(parents[0])
        arrivals: dict[str, str] = {}
        for arrival in reversed(line):
            pending = [arrival]
            while pending:
                if (sha := pending.pop()) not in arrivals:
                    arrivals[sha] = arrival
                    pending += self.parents[sha]
        return arrivals

    def _find_released(self) -> set[str]:
        branches = self.repo.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
        tips = "".join(f"refs/heads/{name}\n" for name in branches if LONG_LIVED.fullmatch(name))
        return set(self.repo.text("rev-list", "--stdin", "--tags", "^HEAD", stdin=tips.encode()).split())

    def _find_reverts(self) -> dict[str, list[str]]:
        reverts = defaultdict(list)
        for commit in self.repo.log("--grep=[Rr]evert", "HEAD", "--"):
            named = [match.groupdict() for match in _REVERTS.finditer(commit.message)]
            # A squashed branch lists its own commits' messages, and a revert of a revert quotes the first.
            if not commit.message.lower().startswith('revert "revert'):
                pulls = {name["pull"] or name["titled"] for name in named} - {None}
            else:
                pulls = set()
            for target in {name["sha"][:7] for name in named if name["sha"]} or {f"#{n}" for n in pulls}:
                reverts[target].append(commit.sha)
        return reverts


def snapshot_commit(repo: Repo, snapshot: datetime, name: str) -> str:
    if repo.resolve("HEAD") is None:
        raise InputError(f"{name} has no commits on its default branch: check the clone")
    if sha := repo.commit_before(snapshot):
        return sha
    if is_shallow(repo):
        raise InputError(
            f"The clone of {name} is shallow, and stops short of {snapshot:%Y-%m-%d}: "
            "run `git fetch --unshallow` in it"
        )
    raise InputError(f"{name} has no commit before {snapshot:%Y-%m-%d %H:%M} UTC: choose a later snapshot")


def is_shallow(repo: Repo) -> bool:
    return repo.text("rev-parse", "--is-shallow-repository").strip() == "true"
