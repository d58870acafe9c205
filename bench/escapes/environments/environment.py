"""A product's dependencies as they were at a commit's date, and sandboxes that have them."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import JsonValue

from escapes.environments.ecosystems.known import ECOSYSTEMS
from escapes.environments.ecosystems.protocol import Ecosystem
from escapes.environments.layers import PATIENT, Layer, install, run_installer, with_layers
from escapes.environments.project import Project
from escapes.environments.recipe import BUILT
from escapes.environments.store import EnvironmentFailed, Log, made_once
from escapes.git.repo import Repo
from escapes.records.base import digest
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.files import make_folder, write_file
from escapes.sandbox.sandbox import Mount, Sandbox

__all__ = ["Environment", "EnvironmentFailed", "prepare"]

_LESSER_SHARE = 0.1
"""An ecosystem with fewer source files than this, beside the main one's, is only tooling."""
_SAVE_CHANGES = (
    "git ls-files -z --others --modified --exclude-from=.git/info/exclude"
    f" | tar --null --ignore-failed-read -T - -cf {BUILT}/tree.tar"
)
_RESTORE_CHANGES = f"tar -xf {BUILT}/tree.tar"


@dataclass(frozen=True)
class Environment:
    repo: Repo
    commit: str
    cache: Path
    layers: tuple[Layer, ...]
    setup: str | None = None
    """The user's own command. It sees the whole commit, so no other commit may share its result."""

    @property
    def key(self) -> str:
        """The same for environments that hold the same."""
        layers: JsonValue = [
            [str(each.folder.relative_to(self.cache)), each.recipe.build] for each in self.layers
        ]
        # `setup` installs as of this commit's date, even into a copy of an older one.
        return digest([layers, self.setup and f"{self.commit} {self.setup}"])[:24]

    @contextmanager
    def sandbox(
        self, commit: str | None = None, changes: Mapping[str, bytes] | None = None
    ) -> Iterator[Sandbox]:
        """Offline, on a fresh copy of a commit, with `changes` written over it before it is built.

        Raises `EnvironmentFailed` if that tree won't build.
        """
        commit = commit or self.commit
        layers, built = self._built(commit, changes or {})
        with self._copy(commit, changes or {}, layers) as sandbox:
            steps = [layer.recipe.start for layer in layers]
            if built:
                sandbox = replace(sandbox, mounts=(*sandbox.mounts, Mount(built / "built", BUILT)))
                steps.insert(0, _RESTORE_CHANGES)
            if any(steps) and (outcome := sandbox.run(_in_turn(steps))).exit_code != 0:
                Log(self.cache / f"{self.key}.log").check(_in_turn(steps), outcome)
            yield sandbox

    def extended(self, command: str, files: Mapping[str, str] | None = None) -> "Environment":
        """A private copy of the dependencies, plus what a reproduction's `setup` installs as of this date.

        It runs once, on this commit with `files` added. What it does to the checkout is thrown away.
        """
        layers, _ = self._built(self.commit, {})
        key = digest([self.key, self.commit, command, {**(files or {})}])

        def make(folder: Path, log: Log) -> None:
            copies = [layer.copy(folder / layer.recipe.name) for layer in layers]
            added = {path: text.encode(errors="replace") for path, text in (files or {}).items()}
            with self._copy(self.commit, added, copies, writable=True) as sandbox:
                recipes = [layer.recipe for layer in layers]
                run_installer(sandbox, recipes, _in_turn([*(r.start for r in recipes), command]), log)
                run_installer(sandbox, recipes, _in_turn([recipe.evict for recipe in recipes]), log)

        folder = made_once(self.cache, "extended", key, make)
        return replace(self, layers=_copies_in(folder, layers))

    def _built(self, commit: str, changes: Mapping[str, bytes]) -> tuple[tuple[Layer, ...], Path | None]:
        """The layers to use for a commit, and the folder with what was built from it, if anything was."""
        builds = [layer.recipe.build for layer in self.layers]
        if not self.setup and not any(builds):
            return self.layers, None

        def make(folder: Path, log: Log) -> None:
            layers = [
                layer.copy(folder / layer.recipe.name) if self.setup else layer for layer in self.layers
            ]
            with self._copy(commit, changes, layers, writable=bool(self.setup)) as sandbox:
                output = Mount(make_folder(folder, "built"), BUILT, writable=True)
                sandbox = replace(sandbox, mounts=(*sandbox.mounts, output), limits=PATIENT)
                starts = [layer.recipe.start for layer in layers]
                if self.setup:
                    run_installer(sandbox, [layer.recipe for layer in layers], self.setup, log)
                # Only the main ecosystem has to build, and it may need what the lesser ones make.
                lesser = [f"{_in_turn([build])} || true" for build in builds[1:]]
                command = _in_turn([*starts, *lesser, *builds[:1], _SAVE_CHANGES])
                log.check(command, sandbox.run(command))

        key = digest([self.key, commit, {path: digest(content) for path, content in changes.items()}])
        folder = made_once(self.cache, "built", key, make)
        return (_copies_in(folder, self.layers) if self.setup else self.layers), folder

    @contextmanager
    def _copy(
        self, commit: str, changes: Mapping[str, bytes], layers: Sequence[Layer], *, writable: bool = False
    ) -> Iterator[Sandbox]:
        with one_commit_sandbox(self.repo, commit, self.cache / "scratch") as bare:
            for path, content in changes.items():
                write_file(bare.checkout, path, content, executable=os.access(bare.checkout / path, os.X_OK))
            yield with_layers(bare, layers, writable=writable)


def prepare(
    repo: Repo, commit: str, cache: Path, *, setup: str | None = None, python: str | None = None
) -> Environment:
    """`setup` replaces the detected way to install, and `python` the version of the commit's date."""
    project = Project(repo, commit, cache.resolve(), python)
    sizes = [(sum(path.endswith(each.suffixes) for path in project.files), each) for each in ECOSYSTEMS]
    sizes.sort(key=lambda pair: -pair[0])
    layers: list[Layer] = []
    for size, ecosystem in sizes:
        if setup and size:
            layers.append(install(ecosystem.bare(project), project.cache))
        elif size and size >= _LESSER_SHARE * sizes[0][0]:
            with suppress(*([EnvironmentFailed] if layers else [])):
                layers += _first_that_installs(ecosystem, project)
    environment = Environment(repo, commit, project.cache, tuple(layers), setup)
    environment._built(commit, {})
    return environment


def _first_that_installs(ecosystem: Ecosystem, project: Project) -> list[Layer]:
    failure = None
    for recipe in ecosystem.recipes(project):
        try:
            return [install(recipe, project.cache)]
        except EnvironmentFailed as error:
            failure = error
    if failure:
        raise failure
    return []


def _copies_in(folder: Path, layers: Sequence[Layer]) -> tuple[Layer, ...]:
    return tuple(replace(layer, folder=folder / layer.recipe.name) for layer in layers)


def _in_turn(commands: Sequence[str]) -> str:
    """Each in a shell of its own, until one fails."""
    return " && ".join(f"bash -c {shlex.quote(command)}" for command in commands if command) or "true"
