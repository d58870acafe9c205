"""Built copies of a product. Making one can cost as much as a run, so one that is unharmed is used again."""

import os
import stat
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from escapes.sandbox.files import remove_tree
from escapes.sandbox.sandbox import Sandbox

_MOST_IDLE_BYTES = 1_500_000_000
_Listing = dict[str, os.stat_result]


@dataclass(frozen=True)
class _Copy:
    key: Hashable
    sandbox: Sandbox
    removal: ExitStack
    listing: _Listing
    size: int


class Copies:
    def __init__(self) -> None:
        self._idle: list[_Copy] = []
        self._lock = Lock()

    @contextmanager
    def lend(self, key: Hashable, make: Callable[[ExitStack], Sandbox]) -> Iterator[Sandbox]:
        """A sandbox with exactly the files that `make` gave it, for one borrower at a time."""
        with self._lock:
            at = next((at for at, each in enumerate(self._idle) if each.key == key), None)
            idle = None if at is None else self._idle.pop(at)
        copy = idle or _made(key, make)
        with ExitStack() as unless_kept:
            unless_kept.enter_context(copy.removal)
            yield copy.sandbox
            if _restored(copy):
                unless_kept.pop_all()
                with self._lock:
                    self._idle.append(copy)
        self.trim(_MOST_IDLE_BYTES)

    def trim(self, most_bytes: int = -1) -> None:
        """Removes those that have been idle longest; by default, all."""
        with ExitStack() as removals, self._lock:
            while self._idle and sum(each.size for each in self._idle) > most_bytes:
                removals.enter_context(self._idle.pop(0).removal)


def _made(key: Hashable, make: Callable[[ExitStack], Sandbox]) -> _Copy:
    with ExitStack() as stack:
        sandbox = make(stack)
        listing = dict(_walk(sandbox, lambda _: True))
        return _Copy(key, sandbox, stack.pop_all(), listing, sum(each.st_size for each in listing.values()))


def _restored(copy: _Copy) -> bool:
    """Removes what a run added. False if it changed or removed anything else."""
    try:
        now = dict(_walk(copy.sandbox, copy.listing.__contains__))
        if any(path not in now or _mark(now[path]) != _mark(was) for path, was in copy.listing.items()):
            return False
        added = [Path(path) for path in now.keys() - copy.listing.keys()]
        for path in added:
            if stat.S_ISDIR(now[str(path)].st_mode):
                remove_tree(path)
            else:
                path.unlink()
    except OSError:
        return False
    return not any(map(os.path.lexists, added))


def _walk(sandbox: Sandbox, enters: Callable[[str], bool]) -> Iterator[tuple[str, os.stat_result]]:
    """All that a run can write to. It follows no link."""
    pending = [str(sandbox.checkout), *(str(mount.source) for mount in sandbox.mounts if mount.writable)]
    while pending:
        yield (path := pending.pop()), (status := os.lstat(path))
        if stat.S_ISDIR(status.st_mode) and enters(path):
            pending += [each.path for each in os.scandir(path)]


def _mark(status: os.stat_result) -> tuple[int, ...]:
    """Only the kernel sets the time of the last change. A folder's moves with its contents."""
    changed = () if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_ctime_ns)
    return status.st_ino, status.st_mode, *changed
