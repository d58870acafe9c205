"""A copy of one commit, from which nothing earlier or later can be learnt."""

import os
from pathlib import Path, PurePosixPath

from escapes.git.repo import Repo, TreeFile

_SYMLINK, _EXECUTABLE = "120000", "100755"
_BATCH = 500


def export_tree(repo: Repo, commit: str, destination: Path) -> list[str]:
    """Writes the commit's files exactly as stored, and returns the paths that had to be skipped.

    `git archive` would obey `export-ignore`, and dies on a blob that a partial clone lacks.
    """
    destination.mkdir(parents=True, exist_ok=True)
    # Links go last, so that no file is written through one.
    files = sorted(repo.files(commit), key=lambda file: file.mode == _SYMLINK)
    skipped = []
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        contents = repo.blobs([file.blob for file in batch])
        for file in batch:
            if file.blob in contents and _stays_inside(file, destination):
                _write(destination / file.path, file, contents[file.blob])
            else:
                skipped.append(file.path)
    return skipped


def _stays_inside(file: TreeFile, destination: Path) -> bool:
    path = PurePosixPath(file.path)
    if path.is_absolute() or {"..", ".git"} & set(path.parts):
        return False
    return file.mode != _SYMLINK or not any(
        (destination / folder).is_symlink() for folder in path.parents[:-1]
    )


def _write(path: Path, file: TreeFile, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.mode == _SYMLINK:
        path.symlink_to(os.fsdecode(content))
    else:
        path.write_bytes(content)
        path.chmod(0o755 if file.mode == _EXECUTABLE else 0o644)
