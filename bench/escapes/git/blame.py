"""Which commit wrote some lines, seen through renames, moves and reformats.

`git blame` compares every version of a file with the one before. Here a search finds the next commit that
disturbs the lines, by looking for their text in a few versions, and only that commit is compared.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from escapes.git.diff import readable_changes
from escapes.git.passages import Passage, passages
from escapes.git.repo import Repo
from escapes.git.rewrites import CodeLines, Rewrites
from escapes.git.tokens import Tokens, are_renames, holds, most_alike, swapped_names
from escapes.git.versions import Among, Versions, no_commit

Line = tuple[str, int]
"""A path and a line number."""
_Places = dict[Line, Line]
"""Lines as the caller named them, and where they are in an earlier version."""
_Followed = dict[Line, int]
"""The same within one file."""


@dataclass(frozen=True)
class Blamed:
    commit: str
    lines: list[Line]
    or_earlier: bool = False
    """The clone lacks what came before: it is shallow, or a version of the file is missing."""


@dataclass(frozen=True)
class Blame:
    versions: Versions
    code_lines: CodeLines
    parts: Mapping[Line, Tokens]
    """The lines, each with the part of it that matters."""
    innocent: Among = no_commit
    """Commits that are seen through where they edit a line but leave that part alone."""

    def newest_first(self, commit: str, old: Among = no_commit) -> Iterator[Blamed]:
        """Lazily, so that a caller who has seen enough pays for no more. No commit precedes a descendant.

        Lines are dropped once they are known to be in an `old` commit.
        """
        graph = self.versions.graph
        waiting: dict[str, _Places] = defaultdict(dict)
        earlier = {commit: {line: line for line in self.parts}}
        while True:
            for parent, places in earlier.items():
                for path, numbers in _by_path(places).items():
                    oldest, numbers = self._skip_back(parent, path, numbers, old)
                    if not old(oldest):
                        waiting[oldest] |= {line: (path, number) for line, number in numbers.items()}
            if not waiting:
                return
            commit = max(waiting, key=lambda sha: (graph.depth[sha], sha))
            here, earlier = waiting.pop(commit), {}
            lost = list(here) if not graph.parents[commit] and self.versions.repo.is_shallow() else []
            for parent in graph.parents[commit]:
                found = self._in_parent(commit, parent, here) if here else {}
                unreadable = {
                    path for path in _by_path(found) if not self.versions.objects.blob(parent, path)
                }
                lost += [line for line, (path, _) in found.items() if path in unreadable]
                earlier[parent] = {line: place for line, place in found.items() if place[0] not in unreadable}
                here = {line: place for line, place in here.items() if line not in found}
            if lost:
                yield Blamed(commit, sorted(lost), or_earlier=True)
            if written := here.keys() - lost:
                yield Blamed(commit, sorted(written))

    def _skip_back(self, commit: str, path: str, numbers: _Followed, old: Among) -> tuple[str, _Followed]:
        """The oldest commit that has the lines as they are, and their numbers there."""
        objects = self.versions.objects
        blob = objects.blob(commit, path)
        sought = passages(objects.content(blob), numbers.values())
        found: dict[str | None, bytes] = {}

        def intact(version: str | None) -> bool:
            if version == blob:
                return True
            content = objects.content(version)
            if all(passage.text in content for passage in sought):
                found[version] = content
            return version in found

        oldest = self.versions.oldest(commit, path, cache(intact), old)
        content = found.get(objects.blob(oldest, path))
        return oldest, _renumbered(numbers, sought, content) if content else numbers

    def _in_parent(self, commit: str, parent: str, here: _Places) -> _Places:
        """The rest of the commit is compared only if the lines may have come from there."""
        paths = tuple(sorted(_by_path(here)))
        narrow = all(self.versions.objects.blob(parent, path) for path in paths)
        rewrites = _rewrites(self.versions.repo, parent, commit, paths if narrow else (), self.code_lines)
        found = {line: rewrites.earlier(*place) for line, place in here.items()}
        # A merge may differ from a parent in thousands of files, and moves no code between them itself.
        if len(self.versions.graph.parents[commit]) == 1:
            written = {line: place for line, place in here.items() if not found[line]}
            if narrow and any(rewrites.may_have_moved(*place) for place in written.values()):
                rewrites = _rewrites(self.versions.repo, parent, commit, (), self.code_lines)
            for line, place in written.items():
                found[line] = rewrites.earlier(*place) or self._retouched(commit, rewrites, line, place)
        return {line: place for line, place in found.items() if place}

    def _retouched(self, commit: str, rewrites: Rewrites, line: Line, place: Line) -> Line | None:
        """The line's former version, if the commit only renamed things in it, or is innocent."""
        now, replaced = rewrites.replaced(*place)
        parent = self.versions.graph.parents[commit][0]
        for at, was in replaced.items():
            pairs = swapped_names(was, now)
            if pairs and are_renames(
                pairs, self.versions.content(parent, at[0]), self.versions.content(commit, place[0])
            ):
                return at
        if not self.innocent(commit):
            return None
        return most_alike(now, {at: was for at, was in replaced.items() if holds(was, self.parts[line])})


@lru_cache(maxsize=16)
def _rewrites(
    repo: Repo, parent: str, commit: str, paths: tuple[str, ...], code_lines: CodeLines
) -> Rewrites:
    return Rewrites(readable_changes(repo, parent, commit, paths), code_lines)


def _by_path(places: _Places) -> dict[str, _Followed]:
    found: dict[str, _Followed] = defaultdict(dict)
    for line, (path, number) in places.items():
        found[path][line] = number
    return found


def _renumbered(numbers: _Followed, sought: list[Passage], content: bytes) -> _Followed:
    moved: dict[int, int] = {}
    for passage in sought:
        shift = passage.first_line_in(content) - passage.lines.start
        moved |= {number: number + shift for number in passage.lines}
    return {line: moved[number] for line, number in numbers.items()}
