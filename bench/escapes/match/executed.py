"""The executed rung: what each fix does to one reproduction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from escapes.environments.environment import EnvironmentFailed
from escapes.errors import MissingTool
from escapes.match.experiment import Experiment, Flaky
from escapes.match.failures import could_not_start
from escapes.match.lab import Lab
from escapes.match.later import first_flip, passing_at_newest
from escapes.match.running import Refused
from escapes.match.tree import Tree
from escapes.records.entry import Entry
from escapes.records.findings import Reproduction
from escapes.records.matching import Effect, Execution, Trial
from escapes.sandbox.files import UnsafeFile

_SCANNED = "on the scanned commit"


@dataclass(frozen=True)
class Target:
    """A scanned commit, and the entries that bear on it."""

    commit: str
    unfixed: Sequence[Entry]
    """In the order in which to try them."""
    already_fixed: Sequence[Entry]
    """Oldest fix first."""
    newest: str
    """The newest commit of the default branch."""


@dataclass(frozen=True)
class Tried:
    trial: Trial
    evidence: list[Execution]
    faults: list[str]
    """Ours, which left something undecided."""


def try_reproduction(lab: Lab, target: Target, reproduction: Reproduction) -> Tried:
    experiment = Experiment(lab, reproduction, target.commit)
    inquiry = _Inquiry(lab, target, experiment)
    try:
        trial = inquiry.decide()
    except (Flaky, Refused, UnsafeFile) as error:
        return Tried(Trial(result="undecided", reason=str(error)), experiment.evidence, [])
    except (EnvironmentFailed, MissingTool) as error:
        trial = Trial(
            result="undecided", reason="Its reproduction could not be run, through no fault of its own."
        )
        inquiry.faults.append(f"Reproductions could not run on {target.commit[:10]}. {error}")
    return Tried(trial, experiment.evidence, [] if "flips" in trial.effects.values() else inquiry.faults)


class _Inquiry:
    def __init__(self, lab: Lab, target: Target, experiment: Experiment) -> None:
        self._lab, self._target, self._experiment = lab, target, experiment
        self._scanned = Tree(target.commit, target.commit)
        self._effects: dict[str, Effect] = {}
        self._passing: list[Tree] = []
        self._objection: str | None = None
        self.faults: list[str] = []

    def decide(self) -> Trial:
        first = self._experiment.run(self._scanned, _SCANNED)
        if first.exit_code is None and not self._passing_at_newest():
            return self._trial(
                "undecided", "Its reproduction runs out of time, and no later commit mends that."
            )
        if entry := self._first_to_flip(self._target.unfixed):
            return self._trial("fails", f"The fix of {entry.id} makes its reproduction pass.", entry.fix_sha)
        if first.exit_code != 0:
            return self._failing()
        if could_not_start(first.output):
            return Trial(result="undecided", reason="Its reproduction exits with 0, but is broken.")
        self._experiment.repeat_pass(self._scanned)
        self._first_to_flip(self._target.already_fixed[::-1])
        return self._trial("passes", "Its reproduction passes on the scanned commit.")

    def _failing(self) -> Trial:
        if self._objection:
            return Trial(result="fails", reason=self._objection)
        experiment = self._experiment
        passing = next(iter(self._passing), None) or self._passing_at_newest()
        if passing and (flip := first_flip(experiment, self._lab.clone, self._target.commit, passing)):
            if not self._proves(self._scanned, *flip):
                return Trial(result="fails", reason=self._objection or "")
            self._rule_out(self._target.already_fixed)
            commit = flip[1].commit
            return self._trial("fails", f"Its reproduction fails until {commit[:10]} makes it pass.", commit)
        if not passing and not experiment.fails_in_the_product(self._scanned):
            return Trial(result="undecided", reason="Its reproduction seems broken: it fails by itself.")
        self._rule_out(self._target.already_fixed)
        return self._trial("fails", "Its reproduction fails, and no later change is shown to make it pass.")

    def _first_to_flip(self, entries: Sequence[Entry]) -> Entry | None:
        for entry in entries:
            try:
                self._effects[entry.id] = self._effect(entry)
            except Refused:
                continue
            except EnvironmentFailed as error:
                self.faults.append(f"Reproductions could not be tried on the fix of {entry.id}. {error}")
                continue
            if self._effects[entry.id] == "flips":
                # It is about that bug, so no other fix is left anything to mend.
                self._rule_out([each for each in entries if each is not entry])
                return entry
            if self._objection:  # The commit that flips it has been found, and earns nothing.
                break
        return None

    def _effect(self, entry: Entry) -> Effect:
        """Both sides of a fix run in one environment, so that only the fix differs."""
        experiment, python = self._experiment, entry.proof.python if entry.proof else None
        before, after = (Tree(commit, entry.fix_sha, python) for commit in (entry.pre_fix_sha, entry.fix_sha))
        scanned = Tree(self._target.commit, self._target.commit, python)
        was_fixed = entry in self._target.already_fixed
        if not was_fixed and experiment.passes(scanned, _SCANNED):
            return "no-difference"
        if was_fixed and experiment.passes(before, f"before the fix of {entry.id}"):
            return "no-difference"
        if not experiment.passes(after, f"with the fix of {entry.id}"):
            # Another failure may be a changed interface, or a second fault behind the one that was fixed.
            return "no-difference" if experiment.fails_alike(scanned, after, _SCANNED) else "cannot-tell"
        if experiment.passes(before, f"before the fix of {entry.id}"):
            self._passing.append(before)
            return "no-difference"
        return "flips" if self._proves(None if was_fixed else scanned, before, after) else "cannot-tell"

    def _proves(self, scanned: Tree | None, before: Tree, after: Tree) -> bool:
        self._experiment.repeat_flip(scanned, before, after)
        if objection := self._experiment.objection(before, after):
            self._objection = (
                f"Its reproduction passes from {after.commit[:10]} on, but is not shown to test behaviour: "
                f"{objection}."
            )
        return not objection

    def _passing_at_newest(self) -> Tree | None:
        return passing_at_newest(self._experiment, self._scanned, self._target.newest)

    def _rule_out(self, entries: Sequence[Entry]) -> None:
        self._effects |= {entry.id: "no-difference" for entry in entries}

    def _trial(
        self, result: Literal["fails", "passes", "undecided"], reason: str, mended_by: str | None = None
    ) -> Trial:
        return Trial(result=result, reason=reason, effects=self._effects, mended_by=mended_by)
