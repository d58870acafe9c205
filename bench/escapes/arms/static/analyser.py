"""What the static arm needs to know of an analyser."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from escapes.sandbox.sandbox import Mount

TOOLS = "/run/escapes/analyser"


@dataclass(frozen=True)
class Installation:
    program: Path
    inside: str
    """The program's path in the sandbox, given these mounts."""
    mounts: tuple[Mount, ...]

    def version(self) -> str:
        done = subprocess.run([self.program, "--version"], cwd="/", capture_output=True, text=True)
        return done.stdout.strip().rpartition(" ")[2] if done.returncode == 0 else "unknown"


@dataclass(frozen=True)
class Analyser:
    name: str
    suffixes: tuple[str, ...]
    find: Callable[[], Installation | None]
    remedy: str
    """How to install it."""
    arguments: str
    """With these, it checks the current folder and prints SARIF."""
    tiers: tuple[tuple[str, ...], ...]
    """Its rules as SARIF names them, those most likely to mean a failure first."""
    config: str = ""
    """Written to /tmp/config.json."""
    unsuppress: Callable[[bytes], bytes] = bytes
    """Disarms comments that turn rules off, where no argument does."""
