"""The lines and names that a fix points to as the fault."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from escapes.git.blame import Line
from escapes.git.diff import Hunk
from escapes.git.tokens import Tokens, changed_part, is_name, most_alike, tokens
from escapes.verify.dating.edits import Edit, Version

_WORD = re.compile(rb"\w")
_NEIGHBOUR_WEIGHT = 0.25
_LONGEST_HUNK = 50
_RARE, _MOST_NAMES = 12, 20


@dataclass
class Suspects:
    parts: dict[Line, Tokens] = field(default_factory=dict)
    """Each line, with the part of it that the fix changed."""
    weights: dict[Line, float] = field(default_factory=dict)
    """The lines that a hunk removes share a weight of one."""
    removed: list[Line] = field(default_factory=list)
    gaps: list[list[Line]] = field(default_factory=list)
    """Where a hunk only adds, the nearest line of code on each side."""

    @property
    def places(self) -> list[list[Line]]:
        """Where the fault was. A commit has such a place if it has any of its lines."""
        return [[line] for line in self.removed] or self.gaps


def find_suspects(edits: list[Edit]) -> Suspects:
    found = Suspects()
    for edit in edits:
        path, before = edit.change.path, edit.before
        for hunk in edit.hunks:
            if parts := _removed(edit, hunk):
                found.removed += [(path, number) for number in parts]
                weight = 1 / len(parts)
            else:
                around = (range(hunk.old.start - 1, 0, -1), range(hunk.old.stop, len(before.code) + 1))
                parts = {
                    number: tokens(before.code[number - 1])
                    for way in around
                    for number in _nearest(before, way)
                }
                found.gaps += [[(path, number) for number in parts]] if parts else []
                weight = _NEIGHBOUR_WEIGHT
            for number, part in parts.items():
                found.parts.setdefault((path, number), part)
                found.weights[path, number] = found.weights.get((path, number), 0) + weight
    return found


def rare_names(edit: Edit) -> list[bytes]:
    """Those that the fix adds or removes, and that the file seldom uses."""
    changed: set[bytes] = set()
    for hunk in edit.hunks:
        old, new = (
            _names(edit.before.code_at(hunk.old).values()),
            _names(edit.after.code_at(hunk.new).values()),
        )
        changed.update(old - new, new - old)
    longest_first = sorted(changed, key=lambda name: (-len(name), name))
    return list(islice((it for it in longest_first if edit.before.content.count(it) <= _RARE), _MOST_NAMES))


def _names(lines: Iterable[bytes]) -> Counter[bytes]:
    return Counter(token for token in tokens(b"\n".join(lines)) if len(token) > 2 and is_name(token))


def _removed(edit: Edit, hunk: Hunk) -> dict[int, Tokens]:
    added = {number: tokens(text) for number, text in edit.after.code_at(hunk.new[:_LONGEST_HUNK]).items()}
    found = {}
    for number, text in edit.before.code_at(hunk.old).items():
        if _WORD.search(text):
            whole = tokens(text)
            mended = most_alike(whole, added)
            found[number] = changed_part(whole, added[mended]) if mended else whole
    return found


def _nearest(version: Version, away: range) -> list[int]:
    return list(islice((line for line in away if _WORD.search(version.code[line - 1])), 1))
