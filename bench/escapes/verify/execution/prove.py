"""Running a fix's tests, and saying what they show."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from escapes.environments.environment import Environment, EnvironmentFailed, prepare
from escapes.environments.project import Project
from escapes.environments.runners.command import commands
from escapes.environments.runners.known import FINDERS
from escapes.environments.runners.protocol import Runner
from escapes.errors import MissingTool
from escapes.git.repo import Repo
from escapes.records.entry import Liveness
from escapes.records.proof import Proof
from escapes.sandbox.files import UnsafeFile
from escapes.verify.execution.fix_text import FixText
from escapes.verify.execution.flips import Flips, find_flips
from escapes.verify.execution.overlay import FixTests
from escapes.verify.execution.snapshot import Seen, at_snapshot
from escapes.verify.execution.trials import Rig
from escapes.workspace.files import write_bytes
from escapes.workspace.locks import locked

log = logging.getLogger(__name__)

_AT_SNAPSHOT: dict[Seen, str] = {
    "same": "the fix's tests fail at the snapshot as they do before the fix",
    "passes": "the fix's tests pass at the snapshot",
    "mixed": "the fix's tests give mixed results at the snapshot",
    "other": "the fix's tests fail at the snapshot for another reason",
    "nothing": "the fix's tests can't run at the snapshot",
}


@dataclass(frozen=True)
class Proven:
    executable: bool
    proof: Proof
    seen: Seen | None = None
    """What the tests did at the snapshot, if they were run there."""

    @property
    def liveness(self) -> Liveness | None:
        """None if execution can't tell."""
        if self.seen not in ("same", "passes"):
            return None
        return Liveness(live=self.seen == "same", basis="executed", why=_AT_SNAPSHOT[self.seen])

    def weighed_with(self, history: Liveness) -> Liveness:
        """Code that fails in another way was not yet the code that the user met, whatever blame says."""
        if self.seen == "other" and history.live:
            return Liveness(live=None, basis="history", why=f"{history.why}, but {_AT_SNAPSHOT['other']}")
        return self.liveness or history


def prove(
    repo: Repo,
    *,
    pre_fix: str,
    fix: str,
    snapshot_sha: str | None,
    tests: list[str],
    cache: Path,
    setup: str | None = None,
    test: str | None = None,
) -> Proven:
    if not tests:
        return Proven(False, Proof(summary="the fix changes no test"))
    environments, logs = cache.resolve() / "environments", f"execution/{fix[:12]}"
    fix_tests = FixTests(Project(repo, pre_fix, environments), Project(repo, fix, environments), tests)
    prover = _Prover(fix_tests, FixText.read(repo, pre_fix, fix), cache, logs, setup, test)
    try:
        with locked(cache / logs):
            return prover.prove(snapshot_sha)
    except EnvironmentFailed as error:
        log.warning("The fix %s is not proven. %s", fix[:10], error)
        write_bytes(cache / logs / "environment.log", error.log.read_bytes())
        return Proven(False, Proof(summary="the environment would not build", logs=logs))
    except UnsafeFile:
        return Proven(False, Proof(summary="the fix's tests can't be laid over the tree before it"))
    except MissingTool as error:
        raise MissingTool(
            f"The fixes' tests can't be run. {str(error).rstrip('.')}. See `escapes doctor`, "
            "or pass --no-execute to date the bugs from history alone."
        ) from None


@dataclass(frozen=True)
class _Prover:
    tests: FixTests
    text: FixText
    cache: Path
    logs: str
    setup: str | None
    test: str | None

    def prove(self, snapshot_sha: str | None) -> Proven:
        best: tuple[Flips, str | None] | None = None
        for flips, python in self._attempts():
            if not best or self._worth(flips) > self._worth(best[0]):
                best = flips, python
            if self._worth(flips)[0]:
                break
        if not best:
            return Proven(False, Proof(summary="no known runner takes the fix's tests: give `test`"))
        flips, python = best
        telling = {name: it for name, it in flips.failures.items() if self.text.shows_the_bug(it)}
        fix, seen = self.tests.fix, None
        if telling and snapshot_sha and not fix.repo.is_ancestor(fix.commit, snapshot_sha):
            snapshot = Project(fix.repo, snapshot_sha, fix.cache)
            seen = at_snapshot(flips, telling, self.tests, snapshot, lambda: self._prepare(snapshot, python))
        proof = Proof(
            summary=_summary(flips, bool(telling)) + (f"; {_AT_SNAPSHOT[seen]}" if seen else ""),
            fail_to_pass=sorted(flips.failures),
            pass_to_pass=flips.steady if flips.failures else [],
            shows_the_bug=bool(telling),
            python=python,
            logs=self.logs,
        )
        return Proven(bool(flips.failures), proof, seen)

    def _attempts(self) -> Iterator[tuple[Flips, str | None]]:
        """Both commits get the same dependencies, so that only the fix can make a difference."""
        fix, folder = self.tests.fix, self.cache / self.logs
        usual, working = None, None
        for runner in self._runners():
            usual = usual or self._prepare(fix, None)
            flips = find_flips(Rig(usual, runner, folder), self.tests)
            working = working or (runner if flips.passed_at_fix else None)
            yield flips, None
            for python in self.text.pythons if _has_python(usual) and runner == (working or runner) else ():
                with suppress(EnvironmentFailed):
                    if (other := self._prepare(fix, python)).key != usual.key:
                        yield find_flips(Rig(other, runner, folder), self.tests), python

    def _runners(self) -> Iterator[Runner]:
        if self.test:
            return commands(self.test, self.tests.fix, self.tests.paths)
        return (runner for find in FINDERS for runner in find(self.tests.fix, self.tests.paths))

    def _prepare(self, project: Project, python: str | None) -> Environment:
        return prepare(project.repo, project.commit, project.cache, setup=self.setup, python=python)

    def _worth(self, flips: Flips) -> tuple[bool, ...]:
        telling = any(map(self.text.shows_the_bug, flips.failures.values()))
        return telling, bool(flips.failures), bool(flips.flaky), flips.ran_before, flips.passed_at_fix


def _has_python(environment: Environment) -> bool:
    return any(layer.recipe.name == "python" for layer in environment.layers)


def _summary(flips: Flips, shows_the_bug: bool) -> str:
    if count := len(flips.failures):
        flipped = (
            "1 test fails before the fix and passes"
            if count == 1
            else f"{count} tests fail before the fix and pass"
        )
        return f"{flipped} with it" + ("" if shows_the_bug else ", but only for lack of what the fix adds")
    if flips.flaky:
        return "the tests that failed before the fix are flaky"
    if flips.ran_before:
        return "no test fails before the fix and passes with it"
    return "no test ran before the fix" if flips.passed_at_fix else "no test ran and passed at the fix"
