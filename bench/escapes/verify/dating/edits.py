"""What a fix did to the product's own code, apart from its tests, comments and blank lines."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from escapes.code.comments import code_lines
from escapes.code.inline_tests import inline_test_lines
from escapes.code.paths import role
from escapes.git.diff import FileChange, Hunk, MissingBlob, changes
from escapes.git.repo import Repo


@dataclass(frozen=True)
class Version:
    """A source file on one side of a fix."""

    content: bytes
    code: list[bytes]
    """One item a line, blank where the line is a comment or part of a test."""
    test_lines: set[int]

    def code_at(self, lines: Iterable[int]) -> dict[int, bytes]:
        """Those of the lines that hold code."""
        return {line: text for line in lines if (text := self.code[line - 1].rstrip())}

    def all_code(self) -> list[bytes]:
        return [text for line in self.code if (text := line.rstrip())]


@dataclass(frozen=True)
class Edit:
    change: FileChange
    before: Version
    after: Version
    hunks: list[Hunk]
    """Only those that change code."""


@dataclass(frozen=True)
class FixContents:
    edits: list[Edit]
    tests: list[str]


@lru_cache(maxsize=8)  # A fix is sited and then dated.
def read_fix(repo: Repo, pre_fix: str, fix: str) -> FixContents:
    changed = changes(repo, pre_fix, fix)
    tests = {change.new_path for change in changed if change.new_path and role(change.new_path) == "test"}
    sources = [
        change for change in changed if change.hunks and role(change.new_path or change.path) == "source"
    ]
    blobs = repo.blobs([blob for change in sources for blob in (change.old_blob, change.new_blob) if blob])
    edits = []
    for change in sources:
        # Where there is a work tree, git makes a diff from its files without noticing that a blob is gone.
        if any(blob and blob not in blobs for blob in (change.old_blob, change.new_blob)):
            raise MissingBlob([change.path])
        old, new = (blobs[blob] if blob else b"" for blob in (change.old_blob, change.new_blob))
        if change.is_link or not (_is_text(old) and _is_text(new)):
            continue
        before, after = _version(change.path, old), _version(change.new_path or change.path, new)
        if change.new_path and any(not after.test_lines.isdisjoint(hunk.new) for hunk in change.hunks):
            tests.add(change.new_path)
        if hunks := _code_hunks(change, before, after):
            edits.append(Edit(change, before, after, hunks))
    return FixContents(edits, sorted(tests))


def _is_text(content: bytes) -> bool:
    """By git's own test. An LFS pointer stands for a file that isn't."""
    return b"\0" not in content[:8000] and not content.startswith(b"version https://git-lfs.")


def _version(path: str, content: bytes) -> Version:
    code, test_lines = code_lines(path, content), inline_test_lines(path, content)
    for line in test_lines:
        code[line - 1] = b""
    return Version(content, code, test_lines)


def _code_hunks(change: FileChange, before: Version, after: Version) -> list[Hunk]:
    hunks = [
        hunk
        for hunk in change.hunks
        if list(before.code_at(hunk.old).values()) != list(after.code_at(hunk.new).values())
    ]
    # Opening a comment around code changes no line of code, and yet it changes the code.
    return hunks or (list(change.hunks) if before.all_code() != after.all_code() else [])
