"""Where one product's reproductions run. Each result is kept by its content, for every label and set."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from threading import BoundedSemaphore

from escapes.environments.environment import Environment, EnvironmentFailed, prepare
from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.match.copies import Copies
from escapes.match.running import Refused, run_on, shaped
from escapes.match.tree import Tree
from escapes.match.version import running_hash
from escapes.records.base import digest
from escapes.records.config import Product
from escapes.records.findings import Reproduction
from escapes.records.matching import Execution
from escapes.sandbox.files import scratch_folder
from escapes.sandbox.sandbox import Outcome, Sandbox
from escapes.workspace.files import read_record, write_record
from escapes.workspace.layout import Workspace, folder_name
from escapes.workspace.machine import again_if_killed

_KEPT_CHARACTERS = 2000


class Lab:
    def __init__(self, workspace: Workspace, product: Product) -> None:
        self._workspace, self._product = workspace, product
        self.folder = workspace.cache / "reproductions" / folder_name(product.repo)
        self.clone = Repo(workspace.clone(product.repo))
        self.workers = workspace.config.workers or os.cpu_count() or 1
        self._environment: Callable[[str, str | None], Environment] = cache(self._prepare)
        self._copies = Copies()

    def close(self) -> None:
        self._copies.trim()

    def run(self, reproduction: Reproduction, tree: Tree, attempt: int, *, installs: bool) -> Execution:
        """Each attempt starts afresh. With `installs`, the reproduction's `setup` gets the registries."""
        environment = self._environment(tree.dependencies_of, tree.python)
        seconds = self._workspace.config.reproduction_seconds
        question = [environment.key, installs and environment.commit, tree.key, attempt, seconds]
        path = self.folder / f"{digest([running_hash(), digest(reproduction.canonical()), *question])}.json"
        try:
            return read_record(path, Execution)
        except (FileNotFoundError, InputError):
            pass
        if installs and reproduction.setup:
            try:
                environment = environment.extended(reproduction.setup, reproduction.files)
            except EnvironmentFailed as error:
                raise Refused(
                    f"Its setup fails: see {error.log.name} among the cached environments."
                ) from None

        def copy(stack: ExitStack) -> Sandbox:
            sandbox = stack.enter_context(environment.sandbox(tree.commit, tree.changes))
            return shaped(tree, sandbox, stack.enter_context(scratch_folder(self.folder / "scratch")))

        def run_once(is_last: bool) -> Outcome:
            with (
                _turns(self.workers),
                self._copies.lend((environment.key, tree.key), copy) as sandbox,
                scratch_folder(self.folder / "scratch") as scratch,
            ):
                limits = replace(sandbox.limits, seconds=seconds)
                limited = replace(sandbox, limits=limits, raises_if_killed=not is_last)
                return run_on(self.clone, tree, limited, reproduction, scratch)

        outcome = again_if_killed(run_once)
        execution = Execution(
            commit=tree.commit,
            purpose="",
            command=reproduction.command,
            exit_code=outcome.exit_code,
            output=outcome.output[-_KEPT_CHARACTERS:],
        )
        write_record(path, execution)
        return execution

    def _prepare(self, commit: str, python: str | None) -> Environment:
        folder = self._workspace.cache / "environments"
        return prepare(self.clone, commit, folder, setup=self._product.setup, python=python)


@cache
def _turns(workers: int) -> BoundedSemaphore:
    """Shared by all products, since a crowded machine would turn slow runs into failures."""
    return BoundedSemaphore(workers)
