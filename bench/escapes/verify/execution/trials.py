"""Runs of tests. Each is kept, beside its log, so that none is ever made twice."""

import functools
import inspect
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from escapes.environments.environment import Environment
from escapes.environments.runners import protocol
from escapes.environments.runners.protocol import Report, Runner
from escapes.errors import InputError
from escapes.records.base import Record, digest
from escapes.sandbox.sandbox import Limits, Sandbox
from escapes.verify.execution.overlay import Overlay
from escapes.workspace.files import read_record, write_bytes, write_record
from escapes.workspace.machine import again_if_killed, raise_if_disk_is_full

LONGEST_SECONDS = 1200


class Run(Record):
    report: Report
    seconds: float


@dataclass(frozen=True)
class Rig:
    """A way to run the fix's tests."""

    environment: Environment
    runner: Runner
    folder: Path
    seconds: float = LONGEST_SECONDS

    @contextmanager
    def on(self, label: str, commit: str, overlay: Overlay) -> Iterator["Trial"]:
        with ExitStack() as stack:
            yield Trial(self, label, commit, overlay, stack)


@dataclass
class Trial:
    """One tree under test. Its runs share a sandbox, so a test that depends on the last run shows it."""

    rig: Rig
    label: str
    commit: str
    overlay: Overlay
    _stack: ExitStack
    _count: int = 0

    def run(self, only: Collection[str] = ()) -> Run:
        """The next run. Raises `EnvironmentFailed` if the tree won't build."""
        self._count += 1
        rig = self.rig
        runner = [repr(rig.runner), _source_digest(inspect.getfile(type(rig.runner)))]
        key = digest([rig.environment.key, *runner, self.commit, self.overlay.key, *sorted(only)])
        path = rig.folder / f"{self.label}-{key[:16]}-{self._count}.json"
        try:
            return read_record(path, Run)
        except (FileNotFoundError, InputError):
            sandbox, start = self._sandbox, time.monotonic()
            report = again_if_killed(
                lambda is_last: rig.runner.run(replace(sandbox, raises_if_killed=not is_last), only)
            )
            raise_if_disk_is_full(sandbox.checkout, report.log)
            run = Run(report=report.model_copy(update={"log": ""}), seconds=time.monotonic() - start)
            write_bytes(path.with_suffix(".log"), report.log.encode(errors="replace"))
            write_record(path, run)
            return run

    @functools.cached_property
    def _sandbox(self) -> Sandbox:
        sandbox = self._stack.enter_context(self.rig.environment.sandbox(self.commit, self.overlay.files))
        if self.overlay.finish:
            replace(sandbox, raises_if_killed=True).run("bash", stdin=self.overlay.finish)
        return replace(sandbox, limits=Limits(seconds=self.rig.seconds))


@functools.cache
def _source_digest(module: str) -> str:
    """Of a runner's package, and of what all runners share."""
    shared = Path(protocol.__file__).parent
    folders = {shared, shared / "formats", Path(module).parent}
    files = sorted(file for folder in folders for file in folder.glob("*.*"))
    return digest(b"".join(file.read_bytes() for file in files))
