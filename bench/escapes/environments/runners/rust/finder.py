"""Which of Cargo's targets hold a fix's tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from escapes.environments.ecosystems.manifests import around, within
from escapes.environments.ecosystems.rust.crates import Crate, crates
from escapes.environments.project import Project
from escapes.environments.runners.protocol import Runner
from escapes.environments.runners.rust.runner import CargoTests, Target
from escapes.environments.runners.selection import selections

_INTEGRATION = re.compile(r"tests/([^/]+?)(?:/main)?\.rs")
_PROGRAM = re.compile(r"src/bin/([^/]+?)(?:/main)?\.rs")
_MOST_TARGETS = 12


def find_rust(project: Project, tests: Sequence[str]) -> Iterator[Runner]:
    if not (by_folder := {crate.folder: crate for crate in crates(project) if crate.name}):
        return
    roots = {path: target for crate in by_folder.values() for path, target in _roots(project, crate).items()}
    tests = [
        path for path in tests if around(path, by_folder) or not path.endswith((".py", ".js", ".ts", ".go"))
    ]
    has_tests = {
        path
        for path, text in project.read(*(path for path in project.files if path.endswith(".rs"))).items()
        if (path in roots and path.rpartition("/")[0].endswith("tests")) or re.search(rb"#\[\S*test\b", text)
    }
    choices = [
        {target for path in files for target in _holding(path, roots)}
        for files in selections(project, tests, has_tests.__contains__)
    ]
    if not has_tests.issuperset(tests):  # Data may be read by a test in any source file of its crate.
        folders = {folder for path in tests for folder in around(path, by_folder)[:1] or by_folder}
        choices.append({target for target in roots.values() if target.folder in folders})
    runners = [CargoTests(tuple(sorted(targets))[:_MOST_TARGETS]) for targets in choices if targets]
    yield from dict.fromkeys(runners)
    if runners and any(b"feature = " in text for text in project.read(*tests).values()):
        yield CargoTests(
            tuple(replace(target, features=("--all-features",)) for target in runners[0].targets)
        )


def _roots(project: Project, crate: Crate) -> dict[str, Target]:
    """Each target that can hold tests, by its first file."""
    found = {crate.path("src/main.rs"): Target(crate.folder, "bin", crate.name)}
    for path in project.files:
        for kind, pattern in (("test", _INTEGRATION), ("bin", _PROGRAM)):
            if within(path, crate.folder) and (
                named := pattern.fullmatch(path[len(crate.folder) :].lstrip("/"))
            ):
                found[path] = Target(crate.folder, kind, named[1])
    for kind in ("test", "bin"):
        for listed in crate.targets(kind):
            target = Target(crate.folder, kind, str(listed.get("name")))
            usual = next((path for path in found if found[path] == target), "")
            needs = tuple(f"--features={feature}" for feature in listed.get("required-features", ()))
            found[crate.path(str(listed["path"])) if "path" in listed else usual] = replace(
                target, features=needs
            )
    found[crate.library] = Target(crate.folder, "lib")
    return {path: target for path, target in found.items() if path in project.files}


def _holding(path: str, roots: dict[str, Target]) -> list[Target]:
    """A module belongs to the targets that start in the nearest folder above it."""
    if path in roots:
        return [roots[path]]
    folders = {root: root.rpartition("/")[0] for root in roots}
    nearest = around(path, folders.values())[:1]
    return [target for root, target in roots.items() if folders[root] in nearest]
