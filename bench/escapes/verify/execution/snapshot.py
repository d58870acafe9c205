"""Was the bug there at the snapshot? Only the same failure says that it was."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Literal

from escapes.environments.environment import Environment, EnvironmentFailed
from escapes.environments.project import Project
from escapes.environments.runners.protocol import Report
from escapes.sandbox.files import UnsafeFile
from escapes.verify.execution.flips import Flips, repeats
from escapes.verify.execution.overlay import FixTests, Overlay
from escapes.verify.execution.reasons import Failure, failure, passed
from escapes.verify.execution.trials import Rig

Seen = Literal["same", "passes", "mixed", "other", "nothing"]


def at_snapshot(
    flips: Flips,
    failures: Mapping[str, Failure],
    tests: FixTests,
    snapshot: Project,
    own_environment: Callable[[], Environment],
) -> Seen:
    """Tries ways of fitting the tests to that older tree, until one gives a clear answer."""
    unclear: Seen = "nothing"
    tried = set()
    for rig, overlay in _fittings(flips.rig, tests, snapshot, own_environment):
        if (key := (rig.environment.key, overlay.key)) in tried:
            continue
        tried.add(key)
        with suppress(EnvironmentFailed, UnsafeFile), rig.on("snapshot", snapshot.commit, overlay) as trial:
            first = trial.run(failures if flips.is_slow else ())
            seen = _compare(failures, first.report)
            if seen in ("same", "passes", "mixed"):
                # These tests have been steady on two trees already.
                again = () if flips.is_slow else islice(repeats(trial, first, failures), 1)
                return seen if all(_compare(failures, report) == seen for report in again) else "mixed"
            if seen == "other":
                unclear = seen
    return unclear


def _fittings(
    rig: Rig, tests: FixTests, snapshot: Project, own_environment: Callable[[], Environment]
) -> Iterator[tuple[Rig, Overlay]]:
    yield rig, tests.over(snapshot)
    yield rig, tests.merged_into(snapshot)
    yield rig, tests.whole_suite_over(snapshot)
    with suppress(EnvironmentFailed):
        yield replace(rig, environment=own_environment()), tests.over(snapshot)


def _compare(failures: Mapping[str, Failure], report: Report) -> Seen:
    now = {name: found for name in failures if (found := failure(report, name))}
    passing = sum(passed(report, name) for name in failures)
    if any(failures[name].is_repeated_in(found) for name, found in now.items()):
        return "mixed" if passing else "same"
    if passing == len(failures):
        return "passes"
    # A test that misses a later helper has not looked at the product.
    return "other" if any(found.ran and not found.missing_names for found in now.values()) else "nothing"
