"""Installed dependencies. Each installation has its own download cache, so none can poison another."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from escapes.environments.online import run_online
from escapes.environments.project import Project
from escapes.environments.recipe import DEPENDENCIES, Recipe
from escapes.environments.store import Log, made_once
from escapes.records.base import digest
from escapes.sandbox.checkout import one_commit_sandbox
from escapes.sandbox.files import make_folder, scratch_folder, write_file
from escapes.sandbox.sandbox import CHECKOUT, HOME, Limits, Mount, Sandbox
from escapes.workspace.machine import raise_if_machine_failed

PATIENT = Limits(seconds=1800, output_bytes=2_000_000)


@dataclass(frozen=True)
class Layer:
    recipe: Recipe
    folder: Path
    """Holds `deps`, and `tree`: the checkout as the installation left it."""

    def mounts(self, *, writable: bool) -> list[Mount]:
        mounts = [Mount(self.folder / "deps", f"{DEPENDENCIES}/{self.recipe.name}", writable)]
        for path in self.recipe.kept:
            mounts.append(Mount(make_folder(self.folder / "tree", path), f"{CHECKOUT}/{path}", writable))
        return mounts

    def copy(self, folder: Path) -> "Layer":
        command: list[str | Path] = ["cp", "-a", "--reflink=auto", "--", self.folder, folder]
        done = subprocess.run(command, capture_output=True, env={**os.environ, "LC_ALL": "C"})
        raise_if_machine_failed(done, folder.parent)
        done.check_returncode()
        return replace(self, folder=folder)


def install(recipe: Recipe, cache: Path) -> Layer:
    def make(folder: Path, log: Log) -> None:
        deps, tree = make_folder(folder, "deps"), make_folder(folder, "tree")
        for path, content in recipe.files.items():
            write_file(tree, path, content)
        if not recipe.install:
            return
        mounts = (*recipe.mounts, Mount(deps, f"{DEPENDENCIES}/{recipe.name}", writable=True))
        sandbox = Sandbox(tree, mounts, recipe.env, toolchains=recipe.toolchains)
        command = f"set -e\n{recipe.install}\n{recipe.evict}"
        if recipe.is_offline:
            log.check(command, replace(sandbox, mounts=(*mounts, *recipe.install_mounts)).run(command))
        else:
            run_installer(sandbox, [recipe], command, log)
        for path in recipe.kept:
            make_folder(tree, path)

    return Layer(recipe, made_once(cache, "installed", recipe.key, make))


def ask(recipe: Recipe, project: Project, command: str) -> str:
    """What a command prints, offline, on the whole commit: for what only the product's own code can tell."""
    layer = install(recipe, project.cache)

    def make(folder: Path, log: Log) -> None:
        with one_commit_sandbox(project.repo, project.commit, project.cache / "scratch") as bare:
            outcome = with_layers(bare, [layer]).run(command)
        log.check(command, outcome)
        (folder / "answer").write_text(outcome.stdout, encoding="utf-8")

    folder = made_once(project.cache, "asked", digest([recipe.key, project.commit, command]), make)
    return (folder / "answer").read_text(encoding="utf-8")


def run_installer(sandbox: Sandbox, recipes: Sequence[Recipe], command: str, log: Log) -> None:
    """With a home on disk, where clients put their downloads, that goes away afterwards."""
    with scratch_folder(log.path.parent.parent / "scratch") as home:
        mounts = (Mount(home, HOME, writable=True), *sandbox.mounts)
        run_online(replace(sandbox, mounts=mounts, limits=PATIENT), recipes, command, log)


def with_layers(sandbox: Sandbox, layers: Sequence[Layer], *, writable: bool = False) -> Sandbox:
    """For a fresh copy from `one_commit_sandbox`, beside which its writable folders go."""
    recipes = [layer.recipe for layer in layers]
    mounts = [mount for layer in layers for mount in (*layer.recipe.mounts, *layer.mounts(writable=writable))]
    for index, target in enumerate(path for recipe in recipes for path in recipe.writable):
        mounts.append(Mount(make_folder(sandbox.checkout.parent, f"writable/{index}"), target, writable=True))
    excluded = "".join(f"/{path}\n" for recipe in recipes for path in recipe.kept)
    write_file(sandbox.checkout, ".git/info/exclude", excluded)
    env = {name: value for recipe in reversed(recipes) for name, value in recipe.env.items()}
    env["PATH"] = ":".join(recipe.env["PATH"] for recipe in recipes if "PATH" in recipe.env)
    toolchains = tuple(toolchain for recipe in recipes for toolchain in recipe.toolchains)
    return replace(sandbox, mounts=tuple(mounts), env=env, toolchains=toolchains)
