"""Recipes for a Python project. The product is never installed: it is imported from the tree under test."""

import functools
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from uv import find_uv_bin

from escapes.environments.ecosystems.python import indexes
from escapes.environments.ecosystems.python.inside.layout import NOT_PRODUCT
from escapes.environments.ecosystems.python.inside.product import OUTPUT, VENV
from escapes.environments.ecosystems.python.inside.source import BUILD_FILES, Source
from escapes.environments.ecosystems.python.interpreters import interpreter, is_ahead_of_its_time
from escapes.environments.ecosystems.python.requirements import Needs, build_requirements, needs
from escapes.environments.layers import ask
from escapes.environments.project import Project
from escapes.environments.recipe import Recipe
from escapes.environments.registries import Registries
from escapes.environments.store import EnvironmentFailed
from escapes.records.base import digest
from escapes.sandbox.sandbox import Mount
from escapes.sandbox.toolchains import LINKS

_HERE = Path(__file__).parent
_INSIDE = "/run/escapes/python"
_INSTALLERS = "/run/escapes/installers"
# Until then, these could not be called as a build backend, so older commits get them as of this date.
_BUILD_TOOLS, _BUILD_TOOLS_WORK = ("setuptools", "wheel"), "2019-06-01T00:00:00Z"


class Python:
    suffixes = (".py", ".pyx")

    def recipes(self, project: Project) -> Iterator[Recipe]:
        """As the commit asks, at each cutoff; then whatever part of that can be had."""
        plan = _Plan(project)
        if not plan.has_builder and not plan.needs.running + plan.needs.testing and not plan.uses_pytest:
            yield plan.empty(project.cutoffs[1], download=False)
            return
        if is_ahead_of_its_time(project):
            yield plan.with_dependencies(project.cutoffs[1], "install_one_by_one --only-binary :all:")
            return
        for cutoff in project.cutoffs:
            yield plan.with_dependencies(cutoff, "install_together")
        yield plan.with_dependencies(project.cutoffs[1], "install_one_by_one")

    def bare(self, project: Project) -> Recipe:
        return _Plan(project).dated(project.cutoffs[1], download=False)


@dataclass(frozen=True)
class _Plan:
    project: Project

    @functools.cached_property
    def folder(self) -> str:
        """The root, unless the only project lies a level down."""
        files = [path.split("/") for path in self.project.files if path.endswith(BUILD_FILES[:2])]
        folders = {parts[0] for parts in files if len(parts) == 2} - NOT_PRODUCT
        return folders.pop() if len(folders) == 1 and all(len(parts) > 1 for parts in files) else "."

    @functools.cached_property
    def source(self) -> Source:
        paths = {name: posixpath.normpath(f"{self.folder}/{name}") for name in BUILD_FILES}
        return Source({name: self.project.text(path) for name, path in paths.items()})

    @property
    def has_builder(self) -> bool:
        return self.source.is_package and (self.source.may_compile or not self.source.is_static)

    @property
    def uses_pytest(self) -> bool:
        """Some test is not written for the standard library's runner."""
        tests = [path for path in self.project.files if re.search(r"(^|/)test_[^/]*\.py$|_test\.py$", path)]
        return any(
            b"pytest" in text or b"unittest" not in text for text in self.project.read(*tests).values()
        )

    @functools.cached_property
    def needs(self) -> Needs:
        metadata = self.source.metadata()
        if self.source.is_package and not self.source.is_static:
            command = _inside("describe", self.folder)
            try:
                metadata = ask(self._builder(self.project.cutoffs[0]), self.project, command)
            except EnvironmentFailed:
                metadata = ask(self._builder(self.project.cutoffs[1]), self.project, command)
        return needs(self.project, self.folder, self.source, metadata)

    def empty(self, cutoff: str, *, download: bool) -> Recipe:
        """An empty virtual environment, from which the product can be imported."""
        python = interpreter(self.project, "\n".join(self.source.texts.values()), download=download)
        inside = _INSIDE + "/" + f"{__package__}.inside".replace(".", "/")
        path = f"{OUTPUT}/bin:{VENV}/bin"
        return Recipe(
            name="python",
            files={"install.sh": (_HERE / "install.sh").read_bytes()},
            install=f"PATH={_INSTALLERS}:$PATH\n. ./install.sh\nmake_venv {shlex.quote(python.program)}",
            is_offline=True,
            build=_inside("build", self.folder),
            env={"PATH": path, "VIRTUAL_ENV": VENV},
            mounts=(*python.mounts, Mount(_HERE / "inside", inside)),
            toolchains=python.toolchains,
            connect=functools.partial(self._connect, cutoff),
            install_mounts=(
                Mount(Path(find_uv_bin()), f"{_INSTALLERS}/uv"),
                Mount(_HERE / "pip_by_uv.py", f"{_INSTALLERS}/pip.py"),
            ),
        )

    def dated(self, cutoff: str, *, download: bool) -> Recipe:
        """The same, to install into: commits of other dates don't share it."""
        recipe = self.empty(cutoff, download=download)
        return replace(recipe, install=f"# as of {cutoff}\n{recipe.install}")

    def with_dependencies(self, cutoff: str, command: str) -> Recipe:
        recipe, name = self._builder(cutoff), self.needs.name
        # Tests and reproductions count on these two, whether or not the project lists them.
        testing = [*self.needs.testing, "pytest", "setuptools"]
        lists = {"running": self.needs.running, "testing": testing, "pins": self.needs.pins, "own": [name]}
        return replace(
            recipe,
            files={
                **recipe.files,
                **{f"{key}.txt": "\n".join(lines).encode() for key, lines in lists.items()},
            },
            install=f"{recipe.install}\n{command}\nprecompile",
            evict=f"uv pip uninstall -q {shlex.quote(name)}" if name else "",
        )

    def _builder(self, cutoff: str) -> Recipe:
        recipe = replace(self.dated(cutoff, download=True), is_offline=False)
        if not self.has_builder:
            return recipe
        files = {**recipe.files, "building.txt": "\n".join(build_requirements(self.source)).encode()}
        return replace(recipe, files=files, install=f"{recipe.install}\nmake_builder")

    def _connect(self, cutoff: str, registries: Registries) -> dict[str, str]:
        env = indexes.connect(registries, cutoff) | {"PYTHONPATH": _INSTALLERS, "PATH": _INSTALLERS}
        if cutoff < _BUILD_TOOLS_WORK:
            own = {path.split("/")[-2] for path in self.project.files if path.endswith("/__init__.py")}
            later = [f"{tool}={_BUILD_TOOLS_WORK}" for tool in _BUILD_TOOLS if tool not in own]
            env["LATER_BUILD_TOOLS"] = " ".join(f"--exclude-newer-package {each}" for each in later)
        return env | {"UV_LINK_MODE": "copy", "UV_PYTHON_DOWNLOADS": "never"}


def _inside(function: str, folder: str) -> str:
    """Calls `inside.product`. The digest keeps results of its older versions out of use."""
    code = f"import sys; sys.path.append({_INSIDE!r}); from {__package__}.inside import product"
    return (
        f"{LINKS}/python3 -I -c {shlex.quote(f'{code}; product.{function}({folder!r})')} # {_inside_digest()}"
    )


@functools.cache
def _inside_digest() -> str:
    return digest(b"".join(path.read_bytes() for path in sorted(_HERE.glob("inside/*.py"))))[:12]
