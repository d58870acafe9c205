"""Folders that are made once, however many threads and processes want them, and wherever a kill strikes."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from escapes.errors import EscapesError
from escapes.sandbox.files import UnsafeFile, remove_tree
from escapes.sandbox.sandbox import Outcome
from escapes.workspace.files import write_bytes
from escapes.workspace.locks import locked
from escapes.workspace.machine import Killed, again_if_killed, raise_if_disk_is_full

# How long a failure is remembered, so that a hundred commits don't each wait for the same one.
_PASSING_SECONDS, _LASTING_SECONDS = 120, 24 * 3600
_PASSING = re.compile(r"timed? ?out|connection reset|ECONNRESET|no space left|\b(429|50[234]) [A-Z]", re.I)


class EnvironmentFailed(EscapesError):
    def __init__(self, log: Path) -> None:
        super().__init__(log)  # so that it can be pickled
        self.log = log

    def __str__(self) -> str:
        return f"The environment could not be built: see {self.log}. If it needs a recipe, give `setup`"


@dataclass
class Log:
    path: Path
    remembered_seconds: float = _LASTING_SECONDS
    raises_if_killed: bool = True

    def write(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8", errors="replace") as file:
            print(text, file=file)

    def check(self, command: str, outcome: Outcome, *, passing: bool = False) -> None:
        """Records a command, and raises if it failed. `passing`: the cause may soon be gone."""
        self.write(f"$ {command}\n{outcome.output}\n[exit {outcome.exit_code} after {outcome.seconds:.1f} s]")
        # Even after a success, since an installation may go on without what it could not get.
        raise_if_disk_is_full(self.path.parent, outcome.output)
        if outcome.killed and self.raises_if_killed:
            raise Killed("An installation")
        if outcome.exit_code != 0:
            if passing or outcome.killed or _PASSING.search(outcome.output[-4000:]):
                self.remembered_seconds = _PASSING_SECONDS
            raise EnvironmentFailed(self.path)


def made_once(cache: Path, kind: str, key: str, make: Callable[[Path, Log], None]) -> Path:
    """The folder that `make` filled. Deleting the log of a failure allows another try at once."""
    folder = cache.resolve() / kind / key[:24]
    ready, retry_at, log = folder / "ready", folder / "retry-at", Log(folder.with_suffix(".log"))

    def attempt(is_last: bool) -> None:
        log.raises_if_killed = not is_last
        remove_tree(folder)
        folder.mkdir(mode=0o700)
        log.path.write_text("")
        make(folder, log)

    if ready.exists():
        return folder
    with locked(folder):
        if ready.exists():
            return folder
        if retry_at.exists() and log.path.exists() and time.time() < float(retry_at.read_text()):
            raise EnvironmentFailed(log.path)
        try:
            again_if_killed(attempt)
        except (EnvironmentFailed, UnsafeFile) as error:
            if isinstance(error, UnsafeFile):
                log.write(str(error))
            remove_tree(folder)
            write_bytes(retry_at, str(time.time() + log.remembered_seconds).encode())
            raise EnvironmentFailed(log.path) from None
        except OSError:
            remove_tree(folder)  # It may be what filled the disk.
            raise
        ready.touch()
    return folder
