"""Which pull request a commit came in with."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from itertools import islice, takewhile

from escapes.git.repo import Commit
from escapes.mine.branches import Branches
from escapes.mine.facts import MergedPull, pull_commit
from escapes.records.tracker import PullCommit

_MOST_REBASED = 250
_REBASE_TAKES = timedelta(seconds=5)
_MERGE_TAKES = timedelta(minutes=1)


class Owners:
    def __init__(self, pulls: list[MergedPull], branches: Branches) -> None:
        self._branches = branches
        latest_first = sorted(pulls, key=lambda pull: (pull.merged_at, pull.number), reverse=True)
        self._by_tip = {pull.sha: pull for pull in latest_first if pull.sha}
        # A rebase leaves a pull request's other commits just below its tip, as direct pushes are.
        self._runs: dict[int, list[Commit]] = defaultdict(list)
        self._above: dict[str, MergedPull] = {}
        for tip, pull in self._by_tip.items():
            for commit in islice(branches.first_parents(tip), _MOST_REBASED):
                if len(commit.parents) != 1 or (commit.sha != tip and commit.sha in self._by_tip):
                    break
                self._runs[pull.number].append(commit)
                self._above[commit.sha] = pull

    def possible(self, sha: str) -> list[MergedPull]:
        """Those whose commits `owner` needs to see."""
        return [pull for pull in (self._above.get(sha), self._merged_with(sha)) if pull]

    def owner(self, sha: str, commits: Mapping[int, list[PullCommit]]) -> MergedPull | None:
        if pull := self._above.get(sha):
            commit = self._branches.commits[sha]
            identity = (commit.authored_at, commit.message.split())
            if any((it.authored_at, it.message.split()) == identity for it in commits[pull.number]):
                return pull
        return self._merged_with(sha)

    def _merged_with(self, sha: str) -> MergedPull | None:
        return next((self._by_tip[step] for step in self._branches.way_in(sha) if step in self._by_tip), None)

    def rebased_commits(self, pull: MergedPull) -> list[PullCommit]:
        """For a source that lists none: GitHub's rebase commits each one anew, at the moment of the merge."""
        run = self._runs[pull.number]

        def is_rebased(commit: Commit) -> bool:
            return (
                commit.committed_at != commit.authored_at
                and abs(commit.committed_at - run[0].committed_at) <= _REBASE_TAKES
                and abs(commit.committed_at - pull.merged_at) <= _MERGE_TAKES
            )

        return [pull_commit(commit) for commit in takewhile(is_rebased, run)][::-1]
