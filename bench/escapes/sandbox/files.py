"""Touching folders that untrusted code wrote: never through a link, and never outside the root."""

import fcntl
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from escapes.errors import EscapesError
from escapes.workspace.machine import is_machine_fault

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_SCRATCH = "escapes-scratch-"
_LOCKS = f"{_SCRATCH}*.lock"


class UnsafeFile(EscapesError):
    """A path that leaves its root, passes through a link, or is not the small regular file expected."""


def read_file(root: Path, relative: str, limit: int) -> bytes | None:
    """None if there is no such file. Safe even while the code that writes there is running."""
    try:
        with _parent(root, relative, create=False) as (folder, name):
            # Without O_NONBLOCK, a named pipe would hang us.
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise _whose_fault(error, f"{relative!r} can't be read as a plain file") from None
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise UnsafeFile(f"{relative!r} is not a regular file")
    with os.fdopen(descriptor, "rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise UnsafeFile(f"{relative!r} is larger than {limit:,} bytes")
    return content


def write_file(root: Path, relative: str, content: bytes | str, *, executable: bool = False) -> None:
    """Makes the folders on the way. A file or link already at the path is replaced, not written through."""
    try:
        with _parent(root, relative, create=True) as (folder, name):
            with suppress(FileNotFoundError):
                os.unlink(name, dir_fd=folder)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with os.fdopen(os.open(name, flags, 0o755 if executable else 0o644, dir_fd=folder), "wb") as file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
    except (OSError, ValueError) as error:
        raise _whose_fault(error, f"{relative!r} can't be written as a plain file") from None


def make_folder(root: Path, relative: str) -> Path:
    """A real folder inside the root, fit to be mounted or to be mounted on."""
    try:
        with _parent(root, f"{relative}/_", create=True):
            return root / relative
    except (OSError, ValueError) as error:
        raise _whose_fault(error, f"{relative!r} is not a plain folder") from None


def _whose_fault(error: Exception, complaint: str) -> Exception:
    return error if is_machine_fault(error) else UnsafeFile(f"{complaint}: {error}")


def remove_tree(path: Path) -> None:
    """Also removes what was left without permissions, or nested deeper than Python can recurse."""
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        subprocess.run(["chmod", "-R", "u+rwX", "--", path], capture_output=True)
        subprocess.run(["rm", "-rf", "--", path], capture_output=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty private folder, removed afterwards; or, if we are killed, when the next is made beside it."""
    parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(parent.glob(_LOCKS))
    with tempfile.NamedTemporaryFile(prefix=_SCRATCH, suffix=".lock", dir=parent.resolve()) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = Path(lock.name).with_suffix("")
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            remove_tree(folder)


def sweep(cache: Path) -> None:
    """Removes the scratch folders that killed commands left in a workspace's cache."""
    for parent in ("*", "*/scratch", "*/*/scratch"):
        _remove_abandoned(cache.glob(f"{parent}/{_LOCKS}"))


def _remove_abandoned(locks: Iterable[Path]) -> None:
    for path in list(locks):
        folder = path.with_suffix("")
        with suppress(OSError):  # It is in use, or has just gone.
            status = folder.lstat()  # It is made only once the lock is held.
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid():
                with path.open("r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove_tree(folder)
                    path.unlink()


@contextmanager
def _parent(root: Path, relative: str, *, create: bool) -> Iterator[tuple[int, str]]:
    path = PurePosixPath(relative)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise UnsafeFile(f"{relative!r} is not a path inside the folder")
    folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for part in path.parts[:-1]:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=folder)
            inner = os.open(part, _FOLDER, dir_fd=folder)
            os.close(folder)
            folder = inner
        yield folder, path.name
    finally:
        os.close(folder)
