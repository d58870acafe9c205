"""Locks between threads, processes and machines that share a workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for sole use of `path`, which need not exist. A holder that is killed lets go."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _lock(path):
        yield


def is_locked(path: Path) -> bool:
    try:
        with _lock(path).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_name(f".{path.name}.lock"))
