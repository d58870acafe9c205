"""The sandbox in which an arm that runs code does its work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from escapes.arms.arm import Scan
from escapes.environments.environment import EnvironmentFailed, prepare
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Workbench:
    sandbox: Sandbox
    environment: Literal["prepared", "bare"]
    why_bare: str = ""


@contextmanager
def workbench(scan: Scan) -> Iterator[Workbench]:
    """With the dependencies of the scanned commit if they can be installed, and else with the code alone."""
    why_bare = ""
    try:
        opened = prepare(scan.repo, scan.key.commit, scan.cache, setup=scan.product.setup).sandbox()
    except EnvironmentFailed as error:
        opened = one_commit_sandbox(scan.repo, scan.key.commit, scan.scratch)
        why_bare = f"It ran without the product's dependencies. {error}"
    with opened as sandbox:
        yield Workbench(sandbox, "bare" if why_bare else "prepared", why_bare)
