"""One report from the runs of several files, packages or targets."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from escapes.environments.runners.protocol import Report, Result


@dataclass(frozen=True)
class Part:
    prefix: str
    """Goes before the name of each of its tests."""
    results: Mapping[str, Result]
    error: str | None
    """Why it would not compile or load, if so."""
    log: str


def wanted(prefix: str, only: Collection[str]) -> list[str]:
    """The part's own names for those of these tests that are in it."""
    return sorted(name.removeprefix(prefix) for name in only if name.startswith(prefix))


def joined(parts: Sequence[Part]) -> Report:
    return Report(
        results={part.prefix + name: result for part in parts for name, result in part.results.items()},
        broken={part.prefix: part.error for part in parts if part.error is not None},
        log="".join(part.log for part in parts),
    )
