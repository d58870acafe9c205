"""Stretches of a file, long enough to be recognised in its other versions."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

_DISTINCTIVE_BYTES = 30


@dataclass(frozen=True)
class Passage:
    lines: range
    text: bytes
    """Whole lines, with the newlines around them."""

    def first_line_in(self, content: bytes) -> int:
        return content.count(b"\n", 0, content.index(self.text)) + 1 + (self.lines.start > 1)


def passages(content: bytes, numbers: Iterable[int]) -> list[Passage]:
    """One for each run of adjacent lines, widened until the file holds it only once."""
    lines = content.split(b"\n")
    found = []
    for _, group in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        first, last, margin = run[0], run[-1], 1
        while True:
            text = b"\n".join([b""] * (first > 1) + lines[first - 1 : last] + [b""] * (last < len(lines)))
            whole = first == 1 and last >= len(lines)
            if whole or (len(b"".join(text.split())) >= _DISTINCTIVE_BYTES and _once(text, content)):
                break
            first, last, margin = (
                max(first - margin, 1),
                max(min(last + margin, len(lines)), last),
                margin * 2,
            )
        found.append(Passage(range(first, last + 1), text))
    return found


def _once(text: bytes, content: bytes) -> bool:
    return content.find(text, content.find(text) + 1) < 0
