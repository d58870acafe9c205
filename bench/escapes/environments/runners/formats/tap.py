"""The Test Anything Protocol, with indented subtests."""

import re

from escapes.environments.runners.formats.sections import sections
from escapes.environments.runners.protocol import Report, Result
from escapes.sandbox.sandbox import Outcome

_POINT = re.compile(r"^( *)(not )?ok (\d+)(?: -)? ?(.*?)(?: +(?<!\\)# *((?i:skip|todo))?.*)?$", re.M)
_FILE = re.compile(r"\S+\.[cm]?[jt]sx?")
_NOT_ITS_OWN = re.compile(r"^ *(# Subtest|1\.\.\d|# tests )", re.M)


def read(outcome: Outcome) -> Report:
    """A group's line follows those of its tests. A file is a point of its own only if it has no tests."""
    points: list[tuple[int, str, Result | None]] = []
    broken = {}
    for point, rest in sections(_POINT, outcome.stdout):
        indent, failed, number, title, directive = point.groups()
        start = len(points)
        while start and points[start - 1][0] > len(indent):
            start -= 1
        if inner := points[start:]:
            prefix = "" if _FILE.fullmatch(title) else f"{title} > "
            points[start:] = [(len(indent), prefix + name, result) for _, name, result in inner]
            if not failed or "subtestsFailed" in rest or any(it and not it.passed for *_, it in inner):
                continue
        if not _FILE.fullmatch(title):
            result = Result(passed=not failed, detail=_NOT_ITS_OWN.split(rest)[0] if failed else "")
            points.append((len(indent), title or number, None if directive else result))
        elif failed:
            broken[""] = outcome.output
    results: dict[str, Result] = {}
    for _, name, found in points:
        if found and (name not in results or results[name].passed):
            results[name] = found
    return Report(results=results, broken=broken)
