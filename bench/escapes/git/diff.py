"""What changed between two commits, file by file and line by line."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from escapes.git.repo import GitError, Repo

_DIFF = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules")
_PATCH = ("--patch", "--unified=0", "--full-index", "--text", "--find-renames", "--diff-algorithm=myers")
_RECORD = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0")
_LINK = b"120000"
_BLOBS = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_HUNK = re.compile(rb"(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class MissingBlob(GitError):
    """A change touches a file whose content this clone lacks."""

    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(paths)
        self.paths = paths

    def __str__(self) -> str:
        return f"This clone lacks the content of {', '.join(self.paths)}. Use one made without --filter."


@dataclass(frozen=True)
class Hunk:
    """Lines count from 1. An empty range starts at the line that follows the gap."""

    old: range
    new: range
    removed: tuple[bytes, ...]
    added: tuple[bytes, ...]


@dataclass(frozen=True)
class FileChange:
    """The old side is None for an added file, and the new side for a deleted one."""

    old_path: str | None
    new_path: str | None
    hunks: tuple[Hunk, ...]
    old_blob: str | None
    new_blob: str | None
    is_link: bool

    @property
    def path(self) -> str:
        """The name before the change, if it had one."""
        return self.old_path or self.new_path or ""


def changes(repo: Repo, before: str, after: str, paths: Sequence[str] = ()) -> list[FileChange]:
    """Every changed file, or only `paths`, with renames followed. Raises MissingBlob."""
    try:
        output = repo.run(*_DIFF, *_PATCH, "--end-of-options", before, after, "--", *paths)
    except GitError:
        if missing := _missing(repo, _listed(repo, before, after, paths)):
            raise MissingBlob(missing) from None
        raise
    listing, _, patch = output.partition(b"\0\0")
    hunks = _hunks_by_blobs(patch)
    return [
        replace(file, hunks=hunks.get((file.old_blob, file.new_blob), ())) for file in _files(listing + b"\0")
    ]


def readable_changes(repo: Repo, before: str, after: str, paths: Sequence[str] = ()) -> list[FileChange]:
    """As `changes`, but leaves out the files whose content this clone lacks."""
    try:
        return changes(repo, before, after, paths)
    except MissingBlob as error:
        rest = [file.path for file in _listed(repo, before, after, paths) if file.path not in error.paths]
        return changes(repo, before, after, rest) if rest else []


def _listed(repo: Repo, before: str, after: str, paths: Sequence[str]) -> list[FileChange]:
    return _files(repo.run(*_DIFF, "--end-of-options", before, after, "--", *paths))


def _missing(repo: Repo, files: list[FileChange]) -> list[str]:
    blobs = [(file.path, blob) for file in files for blob in (file.old_blob, file.new_blob) if blob]
    present = repo.blobs([blob for _, blob in blobs])
    return sorted({path for path, blob in blobs if blob not in present})


def _files(listing: bytes) -> list[FileChange]:
    files = []
    for *modes, old, new, renamed_from, path in _RECORD.findall(listing):
        old_blob, new_blob = _blob(old), _blob(new)
        old_path, new_path = os.fsdecode(renamed_from or path), os.fsdecode(path)
        files.append(
            FileChange(old_blob and old_path, new_blob and new_path, (), old_blob, new_blob, _LINK in modes)
        )
    return files


def _hunks_by_blobs(patch: bytes) -> dict[tuple[str | None, str | None], tuple[Hunk, ...]]:
    """Blobs identify a file's patch, and unlike paths they are never quoted."""
    found = {}
    for section in patch.split(b"\ndiff --git "):
        header, *hunks = section.split(b"\n@@ -")
        if blobs := _BLOBS.search(header):
            found[_blob(blobs[1]), _blob(blobs[2])] = tuple(map(_hunk, hunks))
    return found


def _hunk(text: bytes) -> Hunk:
    header, *lines = text.split(b"\n")
    old_start, old_count, new_start, new_count = _HUNK.findall(header)[0]
    return Hunk(
        _range(old_start, old_count),
        _range(new_start, new_count),
        tuple(line[1:] for line in lines if line.startswith(b"-")),
        tuple(line[1:] for line in lines if line.startswith(b"+")),
    )


def _range(start: bytes, count: bytes) -> range:
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))


def _blob(name: bytes) -> str | None:
    return name.decode() if name.strip(b"0") else None
