"""The sandbox in which an arm that runs code does its work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from escapes.arms.arm import Answer, Scan
from escapes.arms.ending import Ending
from escapes.arms.reading.reader import Reading
from escapes.environments.environment import EnvironmentFailed, prepare
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Workbench:
    sandbox: Sandbox
    environment: Literal["prepared", "bare"]
    why_bare: str = ""

    def answer(self, ending: Ending, reading: Reading | None, problems: list[str], transcript: str) -> Answer:
        reading = reading or Reading()
        reading = replace(reading, problems=[*reading.problems, *problems])
        detail = f"{ending.detail} {self.why_bare}".strip()
        return Answer(ending.status, reading, detail, transcript, self.environment)


@contextmanager
def workbench(scan: Scan) -> Iterator[Workbench]:
    """With the dependencies of the scanned commit if they can be installed, and else with the code alone."""
    with ExitStack() as stack:
        try:
            cache = scan.workspace.cache / "environments"
            environment = prepare(scan.repo, scan.commit, cache, setup=scan.target.setup)
            sandbox = stack.enter_context(environment.sandbox())
            bench = Workbench(sandbox, "prepared" if environment.layers or environment.setup else "bare")
        except EnvironmentFailed as error:
            sandbox = stack.enter_context(one_commit_sandbox(scan.repo, scan.commit, scan.scratch))
            bench = Workbench(sandbox, "bare", f"It ran without the product's dependencies. {error}")
        if scan.change:
            scan.change.show_in(sandbox, scan.scratch)
        yield bench
