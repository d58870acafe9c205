"""A commit's Go modules, and what their source imports."""

import posixpath
import re
from dataclasses import dataclass, replace

from escapes.environments.ecosystems.manifests import around, folders_with
from escapes.environments.project import Project

_IGNORED = re.compile(r"(^|/)(testdata|vendor|[_.][^/]*)/|(^|/)[_.][^/]*$")
_IMPORTS = re.compile(rb'^import\s*(\([^)]*\)|[\w.]*\s*"[^"]*")', re.M)
_PATH = re.compile(rb'^[\s(]*(?:[\w.]+\s*)?"(\w[\w./~+-]*)"', re.M)
_NEVER_BUILT = re.compile(rb"^//(go:build| \+build) (ignore|tools)\b", re.M)


@dataclass(frozen=True)
class Module:
    folder: str
    path: str
    """As others import it."""
    imports: frozenset[str]
    is_complete: bool = False
    """It has a go.mod, and a vendor folder for whatever that requires."""

    @property
    def outside_imports(self) -> list[str]:
        """Neither its own nor the standard library's."""
        others = (path for path in self.imports if not f"{path}/".startswith(f"{self.path}/"))
        return sorted(path for path in others if "." in path.partition("/")[0])


def module_folders(project: Project) -> list[str]:
    """With no go.mod anywhere, the root is treated as a module."""
    return [folder for folder in folders_with(project, "go.mod") if is_built(f"{folder}/go.mod")] or [""]


def is_built(path: str) -> bool:
    return not _IGNORED.search(path)


def modules(project: Project) -> list[Module]:
    imports: dict[str, set[str]] = {folder: set() for folder in module_folders(project)}
    sources = project.read(*(path for path in project.files if path.endswith(".go") and is_built(path)))
    for path, text in sources.items():
        for folder in () if _NEVER_BUILT.search(text) else around(path, imports)[:1]:
            imports[folder] |= {
                name.decode() for block in _IMPORTS.findall(text) for name in _PATH.findall(block)
            }
    packages = {posixpath.dirname(path) for path in sources}
    found = []
    for folder, names in imports.items():
        manifest = project.text(posixpath.join(folder, "go.mod"))
        named = re.search(r'^module\s+"?([^\s"]+)', manifest, re.M)
        module = Module(folder, named[1] if named else _own_path(names, packages), frozenset(names))
        is_vendored = posixpath.join(folder, "vendor/modules.txt") in project.files
        needs_nothing = not module.outside_imports and not re.search(r"^require\b", manifest, re.M)
        found.append(replace(module, is_complete=bool(named) and (is_vendored or needs_nothing)))
    return found


def _own_path(imports: set[str], packages: set[str]) -> str:
    """From before modules: the start that most imports of its own folders have."""
    starts = [
        path.removesuffix(f"/{package}")
        for path in sorted(imports)
        for package in sorted(packages)
        if path.endswith(f"/{package}") and "." in path.partition("/")[0]
    ]
    return max(starts, key=starts.count, default="product")
