"""Which code matched, so that a result of other code is never taken for ours."""

from functools import cache
from pathlib import Path

from escapes.records.base import digest


def matcher_hash() -> str:
    return _source_hash("match/*.py", "match/controls/*.py", "code/*.py")


def running_hash() -> str:
    """Of the little that decides how a single run goes."""
    return _source_hash("match/running.py")


@cache
def _source_hash(*patterns: str) -> str:
    package = Path(__file__).parent.parent
    return digest(b"".join(path.read_bytes() for each in patterns for path in sorted(package.glob(each))))
