"""The lines that a fix points to as the fault."""

import re
from itertools import islice

from escapes.git.blame import Line
from escapes.verify.dating.edits import Edit, Version

_WORD = re.compile(rb"\w")


def removed_lines(edits: list[Edit]) -> list[Line]:
    return [
        (edit.change.path, line)
        for edit in edits
        for hunk in edit.hunks
        for line, text in edit.before.code_at(hunk.old).items()
        if _WORD.search(text)
    ]


def neighbouring_lines(edits: list[Edit]) -> list[Line]:
    return [
        (edit.change.path, line)
        for edit in edits
        for hunk in edit.hunks
        for away in (range(hunk.old.start - 1, 0, -1), range(hunk.old.start, len(edit.before.code) + 1))
        for line in _nearest(edit.before, away)
    ]


def _nearest(version: Version, away: range) -> list[int]:
    return list(islice((line for line in away if _WORD.search(version.code[line - 1])), 1))
