"""The tests that fail before a fix and pass with it, every time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from escapes.environments.runners.protocol import Report
from escapes.verify.execution.overlay import FixTests, Overlay
from escapes.verify.execution.reasons import Failure, failure, passed
from escapes.verify.execution.trials import LONGEST_SECONDS, Rig, Run, Trial

_MOST_REPEATS = 3
_REPEAT_SECONDS = 10
"""No repeat but the first starts once repeats have taken this long."""
_SLOW_SECONDS = 3
"""Of a slower run, only the tests that flipped are repeated."""


@dataclass(frozen=True)
class Flips:
    rig: Rig
    failures: dict[str, Failure] = field(default_factory=dict)
    """As they were before the fix."""
    steady: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    ran_before: bool = False
    passed_at_fix: bool = False
    is_slow: bool = False


def find_flips(rig: Rig, tests: FixTests) -> Flips:
    with rig.on("fix", tests.fix.commit, Overlay()) as fixed:
        after = fixed.run()
        if not (passing := sorted(name for name in after.report.results if passed(after.report, name))):
            return Flips(rig)
        rig = replace(rig, seconds=time_limit(after.seconds))
        with rig.on("pre-fix", tests.pre_fix.commit, tests.over(tests.pre_fix)) as unfixed:
            before = unfixed.run()
            failures = {name: found for name in passing if (found := failure(before.report, name))}
            steady = {name for name in passing if passed(before.report, name)}
            flaky = set()
            if failures:
                for report in repeats(fixed, after, failures):
                    flaky |= {name for name in failures if not passed(report, name)}
                    steady -= {name for name in steady if failure(report, name)}
            if failures.keys() - flaky:
                for report in repeats(unfixed, before, failures):
                    again = {name: found for name in failures if (found := failure(report, name))}
                    flaky |= failures.keys() - again
                    failures |= {name: failures[name].and_again(found) for name, found in again.items()}
    return Flips(
        rig,
        {name: found for name, found in failures.items() if name not in flaky},
        sorted(steady),
        sorted(flaky),
        ran_before=bool(steady or failures),
        passed_at_fix=True,
        is_slow=after.seconds > _SLOW_SECONDS,
    )


def time_limit(seconds_at_fix: float) -> float:
    """Past this, the test under way hangs."""
    return min(20 + 10 * seconds_at_fix, LONGEST_SECONDS)


def repeats(trial: Trial, first: Run, names: Collection[str]) -> Iterator[Report]:
    spent = 0.0
    for _ in range(_MOST_REPEATS):
        run = trial.run(names if first.seconds > _SLOW_SECONDS else ())
        yield run.report
        if (spent := spent + run.seconds) > _REPEAT_SECONDS:
            return
