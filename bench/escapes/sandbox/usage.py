"""Watching what a running sandbox uses.

Sampling needs no privilege, unlike a control group. A limit on address space would break node, Go and
the JVM, which reserve far more than they touch, and would not add up the processes of a tree.
"""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from escapes.sandbox.bubblewrap import IN_MEMORY
from escapes.sandbox.sandbox import Exceeded, Sandbox
from escapes.workspace.machine import raise_if_disk_is_full

_MB = 1 << 20
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_SHARED_OUT = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(rb"^oom_kill (\d+)", re.MULTILINE)


class Watch:
    def __init__(self, sandbox: Sandbox) -> None:
        self._limits = sandbox.limits
        self._folders = [sandbox.checkout, *(mount.source for mount in sandbox.mounts if mount.writable)]
        self._in_memory = set(IN_MEMORY) - {mount.target for mount in sandbox.mounts}
        self._free = self._free_space()
        self._room = self._limits.disk_mb * _MB
        self._memory_kills = _memory_kills()

    def machine_ran_out_of_memory(self) -> bool:
        """A sandbox's processes are the first that the kernel then kills."""
        return _memory_kills() != self._memory_kills

    def require_room(self, output: str = "") -> None:
        for folder in self._disks():
            raise_if_disk_is_full(folder, output)

    def exceeded(self, first_process: int) -> Exceeded | None:
        self.require_room()
        root = Path(f"/proc/{first_process}/root")
        with suppress(OSError):  # It has just ended.
            if (root / "proc").stat().st_dev == Path("/proc").stat().st_dev:
                return None  # It has not yet left this machine's root.
            processes = list(root.glob("proc/[0-9]*"))
            if len(processes) > self._limits.processes:
                return "processes"
            room = self._limits.memory_mb * _MB - sum(
                shutil.disk_usage(f"{root}{f}").used for f in self._in_memory
            )
            # The quick sum counts a page once for each process that shares it; the slow one settles it.
            if sum(map(_resident, processes)) > room and sum(map(_shared_out, processes)) > room:
                return "memory"
        return "disk" if self._disk_is_exceeded() else None

    def _disk_is_exceeded(self) -> bool:
        """Walks the folders only once the disk has lost as much space as they had left."""
        if self._free - self._free_space() > self._room:
            self._free = self._free_space()
            sizes = subprocess.run(["du", "-skc", "--", *self._folders], capture_output=True).stdout
            self._room = self._limits.disk_mb * _MB - int(sizes.split()[-2]) * 1024
        return self._room < 0

    def _free_space(self) -> int:
        return sum(shutil.disk_usage(folder).free for folder in self._disks())

    def _disks(self) -> list[Path]:
        """One folder on each."""
        return [*{each.stat().st_dev: each for each in self._folders if os.access(each, os.F_OK)}.values()]


def _memory_kills() -> int:
    return _total(Path("/proc/vmstat"), _OUT_OF_MEMORY)


def _resident(process: Path) -> int:
    return _total(process / "status", _RESIDENT)


def _shared_out(process: Path) -> int:
    return _total(process / "smaps_rollup", _SHARED_OUT) or _resident(process)


def _total(file: Path, pattern: re.Pattern[bytes]) -> int:
    try:
        return sum(int(kilobytes) for kilobytes in pattern.findall(file.read_bytes())) * 1024
    except OSError:
        return 0
