"""Faults of the machine. They say nothing about a product or an arm, so none may be stored as a verdict.

Each is an `OSError`, which every stage lets through.
"""

import errno
import os
import re
import signal
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess
from typing import TypeVar

T = TypeVar("T")

_NO_ROOM = 1 << 20
_LITTLE_ROOM = 2 << 30  # A command may have tidied up before it ended.
_SAYS_FULL = re.compile("[Nn]o space left on device|Out of diskspace")
_CRASHES = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)
_CAUSES = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class Killed(ChildProcessError):
    """Its one argument names what was killed."""

    def __str__(self) -> str:
        return f"{self.args[0]} was killed, perhaps for lack of memory (fewer `workers` need less)"


def again_if_killed(attempt: Callable[[bool], T]) -> T:
    """A command that is killed twice running does it itself. `attempt` is told whether it is the last."""
    try:
        return attempt(False)
    except Killed:
        return attempt(True)


def is_machine_fault(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _CAUSES


def raise_if_machine_failed(done: CompletedProcess[bytes], folder: Path) -> None:
    """For a program that we trust, run in the C locale."""
    if done.returncode < 0 and -done.returncode not in _CRASHES:
        raise Killed(done.args[0])
    said = done.stderr.decode(errors="replace").strip() if done.returncode else ""
    if _SAYS_FULL.search(said):
        raise_if_disk_is_full(folder, said)
    for cause in _CAUSES:
        # Only at the very end, since a message may quote an untrusted name.
        if said.endswith(f": {os.strerror(cause)}"):
            raise OSError(cause, os.strerror(cause), str(folder))


def raise_if_disk_is_full(folder: Path, output: str = "") -> None:
    """`output` is an untrusted command's, whose word alone is not enough."""
    disk = os.statvfs(folder)
    needed = _LITTLE_ROOM if _SAYS_FULL.search(output) else _NO_ROOM
    # Some file systems count neither blocks nor files.
    if (disk.f_blocks and disk.f_bavail * disk.f_frsize < needed) or (disk.f_files and not disk.f_favail):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def explain(error: OSError) -> str:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT):
        return f"{error}. Nothing stored is lost: mend that, and run it again."
    place = f" at {error.filename}" if error.filename else ""
    return (
        f"The disk is full{place}. Nothing stored is lost: make room, and run it again. "
        "While no command is running, sealed/cache can be deleted."
    )
