"""Comparing lines word by word."""

import re
from collections.abc import Mapping
from typing import TypeVar

K = TypeVar("K")
Tokens = tuple[bytes, ...]

_TOKEN = re.compile(rb"[\w\x80-\xff]+|[^\s'\"]")
_NAME = re.compile(rb"[A-Za-z_]\w*")
_ALIKE = 0.6


def tokens(line: bytes) -> Tokens:
    return tuple(_TOKEN.findall(line))


def is_name(token: bytes) -> bool:
    return bool(_NAME.fullmatch(token))


def most_alike(line: Tokens, others: Mapping[K, Tokens]) -> K | None:
    """Which of the others is another version of the line, if any is."""
    own = set(line)
    scores = {key: 2 * len(own & set(it)) / (len(own) + len(set(it)) or 1) for key, it in others.items()}
    return max((key for key in scores if scores[key] >= _ALIKE), key=scores.__getitem__, default=None)


def swapped_names(was: Tokens, now: Tokens) -> set[tuple[bytes, bytes]]:
    """Each old name with its new one, if the lines differ in one or two names and nothing else."""
    pairs = (
        {(old, new) for old, new in zip(was, now, strict=True) if old != new}
        if len(was) == len(now)
        else set()
    )
    return pairs if len(pairs) <= 2 and all(is_name(old) and is_name(new) for old, new in pairs) else set()


def are_renames(pairs: set[tuple[bytes, bytes]], before: bytes, after: bytes) -> bool:
    """Whether each new name took the old one's place all through a file. One use alone is just an edit."""

    def uses(name: bytes, content: bytes) -> int:
        return len(re.findall(rb"%b\b(?<!\w%b)" % (name, name), content))

    return all(
        not uses(old, after) and not uses(new, before) and uses(new, after) >= uses(old, before) >= 2
        for old, new in pairs
    )


def changed_part(line: Tokens, other: Tokens) -> Tokens:
    """From the first token that differs to the last, and one more on each side."""
    start = _shared(line, other)
    end = len(line) - _shared(line[start:][::-1], other[start:][::-1])
    return line[max(start - 1, 0) : end + 1]


def holds(line: Tokens, part: Tokens) -> bool:
    return any(line[start : start + len(part)] == part for start in range(len(line)))


def _shared(one: Tokens, other: Tokens) -> int:
    pairs = zip(one, other, strict=False)
    return next((index for index, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))
