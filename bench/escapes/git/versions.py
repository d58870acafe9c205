"""A file's earlier versions, searched by halves in place of being compared one by one."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from escapes.git.ancestry import Ancestry
from escapes.git.diff import readable_changes
from escapes.git.objects import Objects
from escapes.git.repo import Repo

Among = Callable[[str], bool]
"""Whether a commit is of some kind."""


def no_commit(_: str) -> bool:
    return False


@dataclass(frozen=True)
class Versions:
    repo: Repo
    graph: Ancestry
    objects: Objects

    def content(self, commit: str, path: str) -> bytes:
        return self.objects.content(self.objects.blob(commit, path))

    def oldest(
        self, commit: str, path: str, holds: Callable[[str | None], bool], old: Among = no_commit
    ) -> str:
        """Follows first parents while the file's blob passes the test, as far as the first `old` commit.

        That one is always tested. Elsewhere, a change that was soon undone may go unseen.
        """
        line = islice(self.graph.first_parents(commit), 1, None)

        def fails(sha: str) -> bool:
            return not holds(self.objects.blob(sha, path))

        stride = 1
        while not old(commit) and (stretch := list(islice(line, stride))):
            if old(stretch[-1]):
                del stretch[bisect_left(stretch, True, key=old) + 1 :]
            if fails(stretch[-1]):
                index = bisect_left(stretch, True, hi=len(stretch) - 1, key=fails)
                return stretch[index - 1] if index else commit
            commit, stride = stretch[-1], stride * 4
        return commit

    def path_at(self, earlier: str, commit: str, path: str) -> str | None:
        """What the commit's file was called at an earlier commit, if it existed."""
        while not self.objects.blob(earlier, path):
            commit = self.oldest(commit, path, bool)
            if not self.graph.parents[commit] or self.graph.contains(earlier, commit):
                return None
            parent = self.graph.parents[commit][0]
            changed = readable_changes(self.repo, parent, commit)
            renamed = next((each.old_path for each in changed if each.new_path == path), None)
            if not renamed:
                return None
            commit, path = parent, renamed
        return path

    def uses_changed(
        self, commit: str, path: str, words: Sequence[bytes], old: Among
    ) -> Iterator[tuple[str, int]]:
        """Newest first, the commits that add or remove uses of the words, each with how many of the words."""

        @cache
        def uses(blob: str | None) -> list[int]:
            return list(map(self.objects.content(blob).count, words))

        def is_same(blob: str | None) -> bool:
            return bool(blob) and uses(blob) == now

        while True:
            now = uses(self.objects.blob(commit, path))
            commit = self.oldest(commit, path, is_same, old)
            blobs = {parent: self.objects.blob(parent, path) for parent in self.graph.parents[commit]}
            if old(commit) or not any(blobs.values()):
                return
            if merged := next((parent for parent, blob in blobs.items() if is_same(blob)), None):
                commit = merged
                continue
            parent = next(parent for parent, blob in blobs.items() if blob)
            if len(blobs) == 1:
                yield commit, sum(a != b for a, b in zip(now, uses(blobs[parent]), strict=True))
            commit = parent
