"""The one place where code that isn't ours runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from escapes.sandbox.toolchains import Toolchains

CHECKOUT = "/product"
HOME = "/home/sandbox"

Exceeded = Literal["time", "memory", "processes", "disk"]


@dataclass(frozen=True)
class Limits:
    seconds: float = 600
    memory_mb: int = 8192
    """For all processes together, and the files that they keep in /tmp and home."""
    output_bytes: int = 16_000_000
    """Of longer output, the start and the end are kept."""
    disk_mb: int = 20_000
    """For the checkout and the writable mounts together."""
    processes: int = 2048


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None
    """None if it ran out of time."""
    stdout: str
    stderr: str
    output: str
    """Both, in the order in which they came."""
    seconds: float
    exceeded: Exceeded | None = None
    """The limit that ended it, if one did."""
    killed: bool = False
    """It failed by a signal that was not ours, or as the machine ran out of memory."""


@dataclass(frozen=True)
class Sandbox:
    """Only the checkout and the writable mounts last from one run to the next."""

    checkout: Path
    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    """A `PATH` here goes before the toolchains' own."""
    limits: Limits = Limits()
    ports: Mapping[int, Path] = field(default_factory=dict)
    """From a loopback port inside to a unix socket outside."""
    toolchains: tuple[Toolchains, ...] = ()
    """Beside the usual ones, such as another version of Python."""
    raises_if_killed: bool = False
    """In place of an outcome that is `killed`, it raises `Killed`."""

    def run(self, command: str, stdin: str = "") -> Outcome:
        """Runs a bash command in the checkout. When it returns, nothing that it started is left.

        A command that met a full disk has no outcome: it raises `OSError`.
        """
        from escapes.sandbox.process import run  # which needs the types above

        return run(self, command, stdin)
