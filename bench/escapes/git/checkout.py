"""A copy of one commit, from which nothing earlier or later can be learnt."""

import os
from pathlib import Path, PurePosixPath

from escapes.git.repo import Repo, TreeFile

_SYMLINK, _EXECUTABLE = "120000", "100755"
_BATCH = 500
# Several times quicker than a compressed file for each object.
_ONE_PLAIN_PACK = ("-c", "core.bigFileThreshold=1", "-c", "core.compression=0")
_NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in {"NAME": "snapshot", "EMAIL": "", "DATE": "2000-01-01T00:00:00Z"}.items()
}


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


def one_commit_repository(repo: Repo, commit: str, destination: Path) -> None:
    """The commit's files, in a new repository whose only commit tells nothing about the original.

    Objects are hashed afresh from the files: how the clone packed them would show which ones change later.
    """
    export_tree(repo, commit, destination)
    copy = Repo(destination)
    copy.run("init", "--quiet", "--template=", "--initial-branch=main")
    (destination / ".git/info").mkdir()
    (destination / ".git/info/attributes").write_text("* -text -ident -filter -working-tree-encoding\n")
    copy.run(*_ONE_PLAIN_PACK, "add", "--force", "--all")
    tree = copy.text("write-tree").strip()
    neutral = copy.run("commit-tree", "-m", "Snapshot", tree, env=_NOBODY)
    (destination / ".git/refs/heads/main").write_bytes(neutral)
