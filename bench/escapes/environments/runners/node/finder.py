"""Which framework runs each of a fix's test files."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from escapes.code.paths import language, role
from escapes.environments.ecosystems.manifests import around, folders_with
from escapes.environments.ecosystems.node.packages import SUFFIXES, Package
from escapes.environments.project import Project
from escapes.environments.runners.command import Command
from escapes.environments.runners.node.runner import NodeTests
from escapes.environments.runners.node.scripts import FRAMEWORKS, Call, calls
from escapes.environments.runners.protocol import Runner
from escapes.environments.runners.selection import selections

_NAMED = re.compile(r"[-_.](test|spec)\.\w+$")
_SUPPORT = re.compile(r"(^|/)_*(fixtures?|mocks|snapshots|node_modules)_*/|\.d\.[cm]?ts$")
_DECLARES = re.compile(rb"^\s*(await )?(\w+\.)?(describe|it|test|suite|tape)(\.\w+)*\(", re.M)
_IMPORTS = re.compile(
    rb"""(?:from |require\()['"](?:(node):test|@?(vitest|ava|tape?|jest)(?:/globals)?)['"]"""
)
_MOST_FRAMEWORKS, _MOST_FILES = 3, 40


def find_node(project: Project, tests: Sequence[str]) -> Iterator[Runner]:
    suite = _Suite(project)
    changed = [path for path in tests if path.endswith(SUFFIXES) or (suite.texts and not language(path))]
    if not changed:
        return
    choices = list(selections(project, changed, suite.modules.__contains__))
    if not suite.modules.issuperset(changed) and 0 < len(suite.modules) <= _MOST_FILES:
        choices.append(tuple(sorted(suite.modules)))  # Data may be read through any number of helpers.
    plans = list(dict.fromkeys(plan for files in choices for plan in suite.plans(files)))
    yield from map(NodeTests, plans)
    packages = suite.packages_around(changed[0])
    # Tests may import a bundle that is committed only at a release, or that the test script makes.
    if plans and (build := _script(packages, "pretest", "build")):
        yield NodeTests(plans[0], build)
    scripts = tuple(path for path in changed if path.endswith((".js", ".mjs", ".cjs")))
    if scripts and not plans:
        yield Command('for file in {tests}; do node "./$file" || exit; done', scripts)
    is_compiled = any(path.endswith((".ts", ".tsx")) for path in changed) and _script(packages, "pretest")
    if (is_compiled or not plans) and (test := _script(packages, "test")):
        yield Command(test, tuple(changed))


def _script(packages: Sequence[Package], *names: str) -> str:
    found = ((package, name) for package in packages for name in names if name in package.table("scripts"))
    return next((f"cd {shlex.quote(it.folder or '.')} && CI=true npm run {name}" for it, name in found), "")


@dataclass(frozen=True)
class _Suite:
    project: Project

    @cached_property
    def texts(self) -> dict[str, bytes]:
        paths = (path for path in self.project.files if path.endswith(SUFFIXES) and role(path) == "test")
        return self.project.read(*(path for path in paths if not _SUPPORT.search(path)))

    @cached_property
    def modules(self) -> frozenset[str]:
        return frozenset(
            path
            for path, text in self.texts.items()
            if _NAMED.search(path) or _DECLARES.search(text) or _IMPORTS.search(text)
        )

    @cached_property
    def packages(self) -> list[str]:
        return folders_with(self.project, "package.json")

    def packages_around(self, path: str) -> list[Package]:
        return [Package.read(self.project, folder) for folder in around(path, self.packages)]

    def plans(self, files: Sequence[str]) -> Iterator[tuple[tuple[str, Call], ...]]:
        """Each file with its likeliest call, then with its next likeliest."""
        ways = {path: self._calls(path) for path in files}
        for rank in range(_MOST_FRAMEWORKS):
            if plan := tuple((path, found[rank]) for path, found in ways.items() if rank < len(found)):
                yield plan

    def _calls(self, path: str) -> list[Call]:
        packages = self.packages_around(path)
        found = [call for package in packages for call in calls(package.folder, package.table("scripts"))]
        scripted = {call.framework for call in found}
        for package in packages:
            found += [
                Call(name, package.folder)
                for name in FRAMEWORKS
                if name in package.dependencies.keys() - scripted
            ]
        if imported := _IMPORTS.search(self.texts[path]):
            name = (imported[1] or imported[2]).decode()
            found = [call for call in found if call.framework == name]
            found = found or [Call(name, packages[0].folder if packages else "")]
        return list(dict.fromkeys(found))
