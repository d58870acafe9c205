"""Which pull request a commit came in with."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import islice

from escapes.mine.branches import Branches
from escapes.mine.facts import MergedPull
from escapes.records.tracker import PullCommit

_MOST_REBASED = 250
_REBASE_TAKES = timedelta(seconds=30)


class Owners:
    def __init__(self, pulls: list[MergedPull], branches: Branches) -> None:
        self._branches = branches
        latest_first = sorted(pulls, key=lambda pull: (pull.merged_at, pull.number), reverse=True)
        self._by_tip = {pull.sha: pull for pull in latest_first if pull.sha}
        # A rebase leaves a pull request's other commits just below its tip, as direct pushes are.
        self._below: dict[str, MergedPull] = {}
        for tip, pull in self._by_tip.items():
            for commit in islice(branches.first_parents(tip), _MOST_REBASED):
                if len(commit.parents) != 1 or (commit.sha != tip and commit.sha in self._by_tip):
                    break
                self._below[commit.sha] = pull

    def possible(self, sha: str) -> list[MergedPull]:
        """Those whose commits `owner` needs to see."""
        return [pull for pull in (self._below.get(sha), self._merged_with(sha)) if pull]

    def owner(self, sha: str, commits: Mapping[int, list[PullCommit]]) -> MergedPull | None:
        pull = self._below.get(sha)
        if pull and pull.sha != sha and self._was_rebased(sha, pull, commits.get(pull.number, [])):
            return pull
        return self._merged_with(sha)

    def _merged_with(self, sha: str) -> MergedPull | None:
        return next((self._by_tip[step] for step in self._branches.way_in(sha) if step in self._by_tip), None)

    def _was_rebased(self, sha: str, pull: MergedPull, originals: list[PullCommit]) -> bool:
        commit = self._branches.commits[sha]
        if originals:
            identity = (commit.authored_at, commit.message.split())
            return any((original.authored_at, original.message.split()) == identity for original in originals)
        # With no list to go by: GitHub commits each one anew at the moment of the merge.
        recommitted = commit.committed_at != commit.authored_at
        return recommitted and abs(commit.committed_at - pull.merged_at) <= _REBASE_TAKES
