"""A sandbox on a fresh copy of one commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from escapes.git.checkout import one_commit_repository
from escapes.git.repo import Repo
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Sandbox


@contextmanager
def one_commit_sandbox(repo: Repo, commit: str, scratch: Path) -> Iterator[Sandbox]:
    """The copy is made somewhere under `scratch`, and removed afterwards."""
    with scratch_folder(scratch) as folder:
        one_commit_repository(repo, commit, folder / "product")
        yield Sandbox(folder / "product")
