"""Where a commit's lines were in its parent: untouched, reformatted, or moved from elsewhere."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

from escapes.git.diff import FileChange, Hunk
from escapes.git.tokens import Tokens, tokens

CodeLines = Callable[[str, bytes], list[bytes]]
"""Given a path and some text of that file, its lines without comments."""

_TOKEN = re.compile(rb"\"([^\"]*)\"|'([^']*)'|(\S)")
_LAYOUT = b" \t\r\f\\,;'\"(){}"
# Less than this may match by chance, or be a reordering of statements, which is a change of meaning.
_MOVED_LINES, _MOVED_BYTES = 3, 60
_MOST_MATCHES = 20
_NEAR = 10


class _Text:
    """Lines run together without their layout, so that it doesn't matter how they were wrapped."""

    def __init__(self, lines: list[bytes]) -> None:
        self.lines = lines
        pieces = [line.translate(None, _LAYOUT) for line in self.lines]
        self.joined = b"".join(pieces)
        self.starts = list(accumulate(map(len, pieces), initial=0))
        self.breaks = set(self.starts)

    @cached_property
    def tokens(self) -> list[Tokens]:
        return list(map(tokens, self.lines))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


class Rewrites:
    def __init__(self, changed: list[FileChange], code_lines: CodeLines) -> None:
        self._changed, self._code_lines = changed, code_lines
        self._texts: dict[int, _Text] = {}
        # With their bare text, which rules most of them out before their comments need be found.
        self._removals = [
            (change.path, hunk, b"".join(hunk.removed).translate(None, _LAYOUT))
            for change in changed
            for hunk in change.hunks
            if hunk.removed
        ]

    def earlier(self, path: str, line: int) -> tuple[str, int] | None:
        """The line's path and number in the parent, or None if the commit wrote it."""
        change = next((each for each in self._changed if each.new_path == path), None)
        if not change:
            return path, line
        shift = 0
        for hunk in change.hunks:
            if line in hunk.new:
                return self._rewritten(path, hunk, line - hunk.new.start)
            if hunk.new.start <= line:
                shift = hunk.old.stop - hunk.new.stop
        return (change.old_path, line + shift) if change.old_path else None

    def may_have_moved(self, path: str, line: int) -> bool:
        """Whether a line that the commit wrote is among enough others to have come from another file."""
        return len(self._hunk(path, line)[1].added) >= _MOVED_LINES

    def replaced(self, path: str, line: int) -> tuple[Tokens, dict[tuple[str, int], Tokens]]:
        """A line that the commit wrote, and those that it removed nearest to there."""
        change, hunk = self._hunk(path, line)
        index = line - hunk.new.start
        near = sorted(
            range(len(hunk.old))[max(index - _NEAR, 0) : index + _NEAR], key=lambda at: abs(at - index)
        )
        former = self._text(change.path, hunk.removed).tokens
        return self._text(path, hunk.added).tokens[index], {
            (change.path, hunk.old[at]): former[at] for at in near
        }

    def _hunk(self, path: str, line: int) -> tuple[FileChange, Hunk]:
        changes = (change for change in self._changed if change.new_path == path)
        return next((change, hunk) for change in changes for hunk in change.hunks if line in hunk.new)

    def _rewritten(self, path: str, own: Hunk, index: int) -> tuple[str, int] | None:
        added, found = self._text(path, own.added), []
        sought = added.joined[added.starts[index] : added.starts[index + 1]]
        for source, hunk, bare in self._removals:
            if hunk is own or (len(own.added) >= _MOVED_LINES and sought in bare):
                for old_index, lines, size in _matches(added, index, self._text(source, hunk.removed)):
                    if hunk is own or (lines >= _MOVED_LINES and size >= _MOVED_BYTES):
                        found.append((size, -abs(old_index - index), source, hunk.old[old_index]))
        return max(found)[2:] if found else None

    def _text(self, path: str, lines: tuple[bytes, ...]) -> _Text:
        if id(lines) not in self._texts:
            self._texts[id(lines)] = _Text(self._code_lines(path, b"\n".join(lines)))
        return self._texts[id(lines)]


def _matches(added: _Text, index: int, removed: _Text) -> Iterator[tuple[int, int, int]]:
    """Each removed line that the added one may come from, with the lines and bytes that match around it."""
    start, end = added.starts[index : index + 2]
    found = -1
    for _ in range(_MOST_MATCHES if end > start else 0):
        found = removed.joined.find(added.joined[start:end], found + 1)
        if found < 0:
            return
        first = _agreed(added, removed, found - start, range(index, -1, -1))
        last = _agreed(added, removed, found - start, range(index + 1, len(added.starts)))
        old_index = removed.line_at(found)
        rewrapped = removed.starts[old_index : old_index + 2] != [found, found + end - start]
        if first is None or last is None:
            continue
        if rewrapped or _strictly(added.lines[index]) == _strictly(removed.lines[old_index]):
            yield old_index, last - first, added.starts[last] - added.starts[first]


def _agreed(added: _Text, removed: _Text, shift: int, outwards: range) -> int | None:
    """The furthest line break that both texts share, going outwards while they agree."""
    shared, previous = None, added.starts[outwards.start]
    for index in outwards[:40]:
        low, high = sorted((previous, added.starts[index]))
        if low + shift < 0 or not removed.joined.startswith(added.joined[low:high], low + shift):
            break
        previous = added.starts[index]
        if previous + shift in removed.breaks:
            shared = index
    return shared


def _strictly(line: bytes) -> bytes:
    """Formatters add brackets only where they wrap, and leave the inside of a string alone."""
    return b"".join(map(b"".join, _TOKEN.findall(line))).strip(b"\\,;(){}")
