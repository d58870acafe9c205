"""What all runners do alike."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from escapes.sandbox.files import UnsafeFile, read_file, scratch_folder
from escapes.sandbox.sandbox import Mount, Outcome, Sandbox

RESULTS = "/run/escapes/results"
_LARGEST = 200_000_000


@contextmanager
def with_results(sandbox: Sandbox) -> Iterator[tuple[Sandbox, Path]]:
    """The sandbox with an empty writable folder at `RESULTS`, and where that folder is outside."""
    with scratch_folder(sandbox.checkout.parent) as folder:
        yield replace(sandbox, mounts=(*sandbox.mounts, Mount(folder, RESULTS, writable=True))), folder


def read_result(folder: Path, name: str) -> str:
    """Empty if the runner left no plain file of that name."""
    with suppress(UnsafeFile):
        return (read_file(folder, name, _LARGEST) or b"").decode(errors="replace")
    return ""


def ending(outcome: Outcome) -> str:
    """Why a test that was under way never finished."""
    if outcome.exceeded:
        return f"It passed the limit on {outcome.exceeded}"
    return f"The process died with status {outcome.exit_code}"


def transcript(command: str, outcome: Outcome) -> str:
    end = ending(outcome) if outcome.exceeded else f"exit {outcome.exit_code}"
    return f"$ {command}\n{outcome.output}\n[{end}, after {outcome.seconds:.1f} s]\n"
