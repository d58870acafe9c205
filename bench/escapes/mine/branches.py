"""The recent history of the branches that maintainers ship from, and how each commit got there."""

import re
from collections.abc import Iterator, Set
from datetime import datetime, timedelta

from escapes.git.repo import Commit, Repo

_STABLE_WORD = r"(?:releases?|rel|stable|maint|maintenance|support|lts|branch|series)"
_VERSION = r"v?\d+(?:[._-](?:\d+|x))*"
_STABLE = re.compile(
    rf"{_STABLE_WORD}(?:[/_-]?{_VERSION})?|{_VERSION}(?:[/_-]{_STABLE_WORD})?|main|master|develop",
    re.IGNORECASE,
)
# Git stops at the first commit that is too old, and committers' clocks can be wrong.
_CLOCK_SLACK = timedelta(days=90)


class Branches:
    """The default branch, those named like stable ones, and `merged_into`. The rest are unfinished work."""

    def __init__(self, repo: Repo, since: datetime, merged_into: Set[str | None]) -> None:
        self.default = repo.text("branch", "--show-current").strip()
        listing = repo.text("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        tips = dict(line.split(" ") for line in listing.split("\n")[:-1])
        names = [self.default, *(name for name in tips if name in merged_into or _STABLE.fullmatch(name))]
        oldest = f"--since={since - _CLOCK_SLACK:%Y-%m-%d %H:%M:%S %z}"
        self.commits = {commit.sha: commit for commit in repo.log(oldest, *(tips[n] for n in names), "--")}
        self.line: dict[str, str] = {}
        """The branch whose first-parent line a commit is on."""
        self._brought_by: dict[str, str] = {}
        merges: list[str] = []
        for name in names:
            chain = self._unplaced(tips[name])
            self.line |= dict.fromkeys(chain, name)
            merges += reversed(chain)
        self._place_merged_commits(merges[::-1])

    def _place_merged_commits(self, stack: list[str]) -> None:
        """Oldest merge first, so that a commit goes to the merge that first brought it in."""
        while stack:
            merge = stack.pop()
            for parent in self.commits[merge].parents[1:]:
                chain = self._unplaced(parent)
                self._brought_by |= dict.fromkeys(chain, merge)
                stack += chain

    def _unplaced(self, tip: str) -> list[str]:
        chain = []
        for commit in self.first_parents(tip):
            if commit.sha in self.line or commit.sha in self._brought_by:
                break
            chain.append(commit.sha)
        return chain

    def first_parents(self, sha: str | None) -> Iterator[Commit]:
        """The commit itself, then back as far as the recent history goes."""
        while commit := self.commits.get(sha or ""):
            yield commit
            sha = commit.parents[0] if commit.parents else None

    def way_in(self, sha: str) -> list[str]:
        """The commit, then each merge that carried it, up to a branch's own line."""
        way = [sha]
        while way[-1] in self._brought_by:
            way.append(self._brought_by[way[-1]])
        return way
