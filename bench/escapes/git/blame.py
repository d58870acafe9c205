"""Which commit wrote some lines, seen through renames, moves and reformats.

`git blame` compares every version of a file with the one before. Here a search finds the next commit that
disturbs the lines, by looking for their text in a few versions, and only that commit is compared.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from operator import eq

from escapes.git.ancestry import Ancestry
from escapes.git.diff import readable_changes
from escapes.git.objects import Objects
from escapes.git.passages import Passage, passages
from escapes.git.repo import Repo
from escapes.git.rewrites import CodeLines, Rewrites

Line = tuple[str, int]
"""A path and a line number."""
_Followed = dict[Line, int]
"""Lines as the caller named them, and their numbers in an earlier version."""


@dataclass(frozen=True)
class Blamed:
    commit: str
    lines: list[Line]


@dataclass(frozen=True)
class Blame:
    repo: Repo
    graph: Ancestry
    objects: Objects
    code_lines: CodeLines

    def newest_first(self, commit: str, lines: Iterable[Line]) -> Iterator[Blamed]:
        """Lazily, so that a caller who has seen enough pays for no more. No commit precedes a descendant."""
        waiting: dict[tuple[str, str], _Followed] = defaultdict(dict)
        for path, numbers in _by_path({line: line for line in lines}).items():
            self._skip_back(commit, path, numbers, waiting)
        while waiting:
            commit = max((sha for sha, _ in waiting), key=lambda sha: (self.graph.depth[sha], sha))
            here = {
                line: (path, number)
                for sha, path in list(waiting)
                if sha == commit
                for line, number in waiting.pop((sha, path)).items()
            }
            for parent in self.graph.parents[commit]:
                earlier = self._in_parent(commit, parent, here)
                here = {line: place for line, place in here.items() if line not in earlier}
                for path, numbers in _by_path(earlier).items():
                    self._skip_back(parent, path, numbers, waiting)
            if here:
                yield Blamed(commit, sorted(here))

    def last_change(self, commit: str, path: str) -> str:
        """The commit, not a merge if it can be helped, that last changed the file."""
        while True:
            commit = self._oldest(commit, path, partial(eq, self.objects.blob(commit, path)))
            merged = self.graph.parents[commit][1:]
            if not merged or not self.objects.blob(merged[0], path):
                return commit
            commit = merged[0]

    def path_at(self, earlier: str, commit: str, path: str) -> str | None:
        """What the commit's file was called at an earlier commit, if it existed."""
        while not self.objects.blob(earlier, path):
            commit = self._oldest(commit, path, bool)
            if not self.graph.parents[commit] or self.graph.contains(earlier, commit):
                return None
            parent = self.graph.parents[commit][0]
            changed = readable_changes(self.repo, parent, commit)
            renamed = next((each.old_path for each in changed if each.new_path == path), None)
            if not renamed:
                return None
            commit, path = parent, renamed
        return path

    def _skip_back(
        self, commit: str, path: str, numbers: _Followed, waiting: dict[tuple[str, str], _Followed]
    ) -> None:
        blob = self.objects.blob(commit, path)
        sought = passages(self.objects.content(blob), numbers.values())
        found: dict[str | None, bytes] = {}

        def intact(version: str | None) -> bool:
            if version == blob:
                return bool(blob)
            content = self.objects.content(version)
            if all(passage.text in content for passage in sought):
                found[version] = content
            return version in found

        oldest = self._oldest(commit, path, cache(intact))
        if content := found.get(self.objects.blob(oldest, path)):
            numbers = _renumbered(numbers, sought, content)
        waiting[oldest, path].update(numbers)

    def _oldest(self, commit: str, path: str, holds: Callable[[str | None], bool]) -> str:
        """Follows first parents while the file's blob passes the test, in growing strides and then by halves."""
        line = self.graph.first_parents(commit)
        next(line)

        def fails(sha: str) -> bool:
            return not holds(self.objects.blob(sha, path))

        stride = 4
        while stretch := list(islice(line, stride)):
            if fails(stretch[-1]):
                index = bisect_left(stretch, True, hi=len(stretch) - 1, key=fails)
                return stretch[index - 1] if index else commit
            commit, stride = stretch[-1], stride * 4
        return commit

    def _in_parent(self, commit: str, parent: str, here: dict[Line, Line]) -> dict[Line, Line]:
        paths = sorted({path for path, _ in here.values()})
        if not paths:
            return {}
        # A merge may differ from a parent in thousands of files, and moves no code between them itself.
        narrow = len(self.graph.parents[commit]) > 1 and all(
            self.objects.blob(parent, each) for each in paths
        )
        rewrites = Rewrites(
            readable_changes(self.repo, parent, commit, paths if narrow else ()), self.code_lines
        )
        found = {line: rewrites.earlier(*place) for line, place in here.items()}
        return {line: place for line, place in found.items() if place and self.objects.blob(parent, place[0])}


def _by_path(places: dict[Line, Line]) -> dict[str, _Followed]:
    found: dict[str, _Followed] = defaultdict(dict)
    for line, (path, number) in places.items():
        found[path][line] = number
    return found


def _renumbered(numbers: _Followed, sought: list[Passage], content: bytes) -> _Followed:
    moved = {}
    for passage in sought:
        shift = passage.first_line_in(content) - passage.lines.start
        moved |= {number: number + shift for number in passage.lines}
    return {line: moved[number] for line, number in numbers.items()}
