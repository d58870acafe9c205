"""The folders that an arm brings into the sandbox, which must give away no answer and no key."""

import functools
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from escapes.arms.request import RunRequest
from escapes.errors import InputError
from escapes.git.clone import is_url
from escapes.git.repo import GitError, Repo
from escapes.records.base import digest
from escapes.sandbox.sandbox import CHECKOUT, Mount
from escapes.workspace.layout import CONFIG_FILE, Workspace

# These change when a tool is merely run, or fetched.
_NOT_CODE = {".git", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_SANDBOX_OWN = (CHECKOUT, "/run/escapes", "/proc", "/dev", "/sys")


def checked_mounts(workspace: Workspace, request: RunRequest, paths: list[str]) -> list[Mount]:
    """Each at the absolute path that it is written with."""
    secrets = list(_secrets(workspace, request)) if paths else []
    mounts = []
    for path in paths:
        source = workspace.resolve(path)
        target = Path(os.path.normpath(workspace.root / Path(path).expanduser()))
        if fault := _fault(workspace, source, target, secrets):
            raise InputError(
                f"{CONFIG_FILE}: the mount {path!r} of arms.{request.arm} {fault}. "
                "Mount a folder that holds only the arm's own files."
            )
        mounts.append(Mount(source, str(target)))
    return mounts


def _fault(workspace: Workspace, source: Path, target: Path, secrets: list[tuple[str, Path]]) -> str | None:
    if workspace.root.is_relative_to(source):
        return "holds the workspace"
    for name, secret in secrets:
        # A workspace may be kept inside its product's work tree, and the arm's code inside that workspace.
        in_workspace = source.is_relative_to(workspace.root) and not secret.is_relative_to(workspace.root)
        if secret.is_relative_to(source):
            return f"holds {name}"
        if source.is_relative_to(secret) and not in_workspace:
            return f"lies inside {name}"
    if any(place.is_relative_to(own) for place in (source, target) for own in _SANDBOX_OWN):
        return "is at a path that the sandbox keeps for itself"
    return None if source.is_dir() or source.is_file() else f"is no file or folder ({source})"


def _secrets(workspace: Workspace, request: RunRequest) -> Iterator[tuple[str, Path]]:
    # Any part of sealed/ may be a link to another disk.
    for place in (workspace.sealed, *workspace.sealed.glob("*")):
        yield "sealed/", place.resolve()
    for keys in filter(None, ["model.env", request.model_env, workspace.config.github.private_key_file]):
        yield f"the keys in {Path(keys).name}", workspace.resolve(str(keys))
    if request.cases:
        yield "the labelled cases", workspace.resolve(str(request.cases))
    if request.cases and request.clones:
        # Their later commits may hold the very changes that the bump needed. Each may be a link.
        for place in (request.clones, *request.clones.glob("*")):
            yield "the clones of the cases", place.resolve()
    for product in workspace.config.products:
        if product.tracker:
            yield f"the dump of {product.repo}", workspace.resolve(product.tracker)
        for place in (workspace.clone(product.repo).resolve(), *_local_clone(workspace, product.clone)):
            yield f"the clone of {product.repo}", place


def _local_clone(workspace: Workspace, clone: str | None) -> Iterator[Path]:
    if clone and clone.startswith("file://"):
        clone = unquote(urlsplit(clone).path)
    if clone and not is_url(clone):
        folder = workspace.resolve(clone)
        yield folder
        if folder.name == ".git":
            yield folder.parent
        # A linked work tree keeps its history elsewhere.
        with suppress(GitError):
            yield (folder / Repo(folder).text("rev-parse", "--git-common-dir").strip()).resolve()


def code_digest(mounts: list[Mount]) -> str:
    """Of names and contents, so it is the same wherever the mounts are kept."""
    return digest([dict(_digests(mount.source, mount.source)) for mount in mounts])


def _digests(path: Path, root: Path) -> Iterator[tuple[str, str]]:
    if path.is_symlink():
        yield str(path.relative_to(root)), f"link to {path.readlink()}"
    elif not os.access(path, os.R_OK):
        return
    elif path.is_file():
        status = path.stat()
        yield str(path.relative_to(root)), _file_digest(path, status.st_size, status.st_ctime_ns)
    elif path.is_dir():
        for child in path.iterdir():
            if child.name not in _NOT_CODE:
                yield from _digests(child, root)


@functools.cache
def _file_digest(path: Path, size: int, changed: int) -> str:
    """`size` and `changed` are the cache's key: a mount may hold gigabytes, and is hashed for every scan."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
