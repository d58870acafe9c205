"""What a fix's own words say about how to read its tests' results."""

import re
from dataclasses import dataclass
from typing import Self

from escapes.code.paths import role
from escapes.git.diff import readable_changes
from escapes.git.repo import Repo
from escapes.verify.execution.reasons import Failure

_PYTHON = re.compile(r"\b(?:c?python|py) ?-?3\.(\d\d?)\b|version_info[^(\n]*\(3, ?(\d\d?)\b", re.I)
_MOST_PYTHONS = 2


@dataclass(frozen=True)
class FixText:
    new_names: frozenset[str]
    """Words that it brings into the source, and that its tests use."""
    pythons: tuple[str, ...]
    """The versions that its message names, then those that its tests check for."""

    @classmethod
    def read(cls, repo: Repo, pre_fix: str, fix: str) -> Self:
        source, tests, removed = [], [], []
        for change in readable_changes(repo, pre_fix, fix):
            added = [line for hunk in change.hunks for line in hunk.added]
            if role(path := change.new_path or change.path) == "test":
                tests += added
            elif role(path) == "source":
                source += added if change.old_path == path else [*added, path.encode(errors="replace")]
                removed += [line for hunk in change.hunks for line in hunk.removed]
        named = _PYTHON.findall(repo.commit(fix).message + b"\n".join([b"", *tests]).decode(errors="replace"))
        pythons = dict.fromkeys(f"3.{minor}" for groups in named if int(minor := "".join(groups)) >= 6)
        return cls(_words(source) & _words(tests) - _words(removed), tuple(pythons)[:_MOST_PYTHONS])

    def shows_the_bug(self, failure: Failure) -> bool:
        """A test that only misses what the fix adds fails on every older commit, with or without the bug."""
        return failure.ran and not failure.missing_names & self.new_names


def _words(lines: list[bytes]) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", b"\n".join(lines).decode(errors="replace")))
