"""The experiments on one reproduction, and the evidence that they leave."""

from collections.abc import Iterator
from functools import cached_property

from escapes.errors import EscapesError
from escapes.match.controls.pairs import controls_of, without_code
from escapes.match.failures import could_not_start, gist
from escapes.match.lab import Lab
from escapes.match.running import own_files
from escapes.match.tree import Tree
from escapes.records.findings import Reproduction
from escapes.records.matching import Execution

# Twelve runs in a row must come out right, and one that doesn't ends the trial. So however many
# entries there are, a coin gets through less than once in 4,096 tries.
_REPEATS = 12
_REPEATS_WHEN_SCANNED = 2


class Flaky(EscapesError):
    pass


class Experiment:
    def __init__(self, lab: Lab, reproduction: Reproduction, scanned: str) -> None:
        self._lab, self._given, self._scanned = lab, reproduction, scanned
        self._runs: dict[tuple[str, str, str | None, int], Execution] = {}

    @property
    def evidence(self) -> list[Execution]:
        return list(self._runs.values())

    def run(self, tree: Tree, purpose: str, attempt: int = 0) -> Execution:
        key = (tree.key, tree.dependencies_of, tree.python, attempt)
        if key not in self._runs:
            execution = self._lab.run(self._reproduction, tree, attempt, installs=self._installs)
            self._runs[key] = execution.model_copy(update={"purpose": purpose})
        return self._runs[key]

    def passes(self, tree: Tree, purpose: str, attempt: int = 0) -> bool:
        return self.run(tree, purpose, attempt).exit_code == 0

    def repeat_pass(self, scanned: Tree) -> None:
        """Raises `Flaky` unless it always passes."""
        for attempt in range(1, _REPEATS + 1):
            self._repeat(scanned, attempt, passes=True)

    def repeat_flip(self, scanned: Tree | None, before: Tree, after: Tree) -> None:
        """Raises `Flaky` unless it always fails on the first two and passes on the third."""
        for attempt in range(1, _REPEATS // 2 + 1):
            # The order turns round each time, so that neither a clock nor an alternation can keep step.
            for tree in (before, after)[:: 1 if attempt % 2 else -1]:
                self._repeat(tree, attempt, passes=tree is after)
            if scanned and attempt <= _REPEATS_WHEN_SCANNED:
                self._repeat(scanned, attempt, passes=False)

    def objection(self, before: Tree, after: Tree) -> str | None:
        """Why its flip is not one of behaviour, if it is not."""
        return next(self._objections(before, after), None)

    def fails_alike(self, one: Tree, other: Tree, purpose: str) -> bool:
        runs = self.run(one, purpose), self.run(other, purpose)
        return len({(run.exit_code, gist(run.output)) for run in runs}) == 1

    def fails_in_the_product(self, scanned: Tree) -> bool:
        """A broken reproduction fails by itself: before it starts, or just the same with no product."""
        run = self.run(scanned, "on the scanned commit")
        if run.exit_code in (None, 126, 127) or could_not_start(run.output):
            return False
        return not self.fails_alike(
            scanned, without_code(self._lab.clone, scanned), "control: without the code"
        )

    def _objections(self, before: Tree, after: Tree) -> Iterator[str]:
        controls = controls_of(self._lab.clone, before, after)
        for old, new in controls.reading_alike:
            if self.passes(old, "control: the old behaviour, with the text disguised"):
                yield "it also passes where the text has changed and the behaviour has not"
            if self.passes(new, "control: the new behaviour, with the text disguised"):
                break
        else:
            yield "it fails where the behaviour has changed and the text, tests and version have not"
        if (
            (pair := controls.unable_to_run)
            and self.passes(pair[1], "control: the new text, unable to run")
            and not self.passes(pair[0], "control: the old text, unable to run")
        ):
            yield "it tells the two commits apart even when their code can't run"

    def _repeat(self, tree: Tree, attempt: int, *, passes: bool) -> None:
        if self.passes(tree, f"repeat {attempt}", attempt) != passes:
            raise Flaky(f"Its reproduction is flaky: it both passes and fails on {tree.commit[:10]}.")

    @cached_property
    def _reproduction(self) -> Reproduction:
        files = own_files(self._lab.clone, self._scanned, self._given.files)
        return self._given.model_copy(update={"files": files})

    @cached_property
    def _installs(self) -> bool:
        """A setup is given the registries only if it fails without them."""
        if not self._given.setup:
            return False
        alone = Reproduction(command=f"set -e\n{self._given.setup}", files=self._reproduction.files)
        return self._lab.run(alone, Tree(self._scanned, self._scanned), 0, installs=False).exit_code != 0
