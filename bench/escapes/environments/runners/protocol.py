"""What a proof asks of a test runner."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Protocol

from escapes.environments.project import Project
from escapes.records.base import Record
from escapes.sandbox.sandbox import Sandbox


class Result(Record):
    passed: bool
    detail: str = ""
    """Why it failed, as the runner put it: the message above all. Stack frames and timings do no harm."""


class Report(Record):
    """A test that was skipped or never reached is absent, so a runner that ran nothing reports nothing."""

    results: dict[str, Result] = {}
    """By the test's whole name, which is the same at every commit."""
    broken: dict[str, str] = {}
    """The error of each file or package that won't compile or load, by how its tests' names start."""
    log: str = ""
    """The commands, and what they printed."""


class Runner(Protocol):
    """A frozen dataclass: its `repr` and its source identify it in the cache."""

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        """Runs its tests. Given `only`, it may leave out all but the tests of those names.

        It is called on several commits, and several times in one sandbox, where it must really run again.
        A test that was under way at a crash, or when the time ran out, has failed.
        """


Finder = Callable[[Project, Sequence[str]], Iterator[Runner]]
"""From the fix and the test files that it changed, data too: ways to run them, the cheapest first."""
