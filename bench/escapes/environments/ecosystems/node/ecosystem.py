"""Recipes for a Node.js project, from its manifests alone: its own scripts never get the network."""

import functools
import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from escapes.environments.ecosystems.manifests import main_folder
from escapes.environments.ecosystems.node import registry
from escapes.environments.ecosystems.node.packages import DEPENDENCY_KEYS, SUFFIXES, Package
from escapes.environments.ecosystems.tools import made_with
from escapes.environments.project import Project
from escapes.environments.recipe import DEPENDENCIES, Recipe
from escapes.records.base import digest
from escapes.sandbox.sandbox import CHECKOUT, Mount

_SCRIPTS, _INSIDE = Path(__file__).with_name("inside"), "/run/escapes/node"
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
}
_INSTALL_KEYS = (
    *DEPENDENCY_KEYS, "name", "private", "workspaces", "overrides", "resolutions", "pnpm", "dependenciesMeta",
    "peerDependenciesMeta",
)  # fmt: skip
_INSTALL_FILES = re.compile(r"pnpm-workspace\.yaml|\.pnpmfile\.cjs|(\.yarn/)?patches/.+\.patch")
_LAYOUT_SETTING = re.compile(r"^[\w-]*(?:hoist|peer|linker|workspace|dedupe|links)[\w\[\]-]* *=.*", re.M)
_OUTSIDE_REGISTRIES = re.compile(r"(git(\+\w+|hub|lab)?|bitbucket|gist|https?):|git@|[\w-][\w.-]*/")
_ENV = {"npm_config_update_notifier": "false", "npm_config_audit": "false", "npm_config_fund": "false"}


class Node:
    suffixes = SUFFIXES

    def recipes(self, project: Project) -> Iterator[Recipe]:
        """Exactly as locked; then the lock as far as it still serves; then as of each cutoff."""
        if (folder := main_folder(project, "package.json", SUFFIXES)) is None:
            return
        plan = _Plan(project, Package.read(project, folder))
        if not any(package.dependencies for package in plan.packages) and len(plan.packages) == 1:
            yield plan.empty()
            return
        lenient = plan.files(exact=False)
        if plan.lock:
            yield plan.installing(f"with_{plan.manager} locked", plan.files(exact=True))
            for cutoff in project.cutoffs:
                yield plan.installing(f"with_{plan.manager} {cutoff}", lenient)
        unlocked = {path: text for path, text in lenient.items() if path != plan.lock}
        for cutoff in project.cutoffs:
            yield plan.installing(f"with_{plan.dating_manager} {cutoff}", unlocked)

    def bare(self, project: Project) -> Recipe:
        root = Package.read(project, main_folder(project, "package.json", SUFFIXES) or "")
        recipe = _Plan(project, root).empty()
        return replace(recipe, build=f"{recipe.evict}\n{recipe.build}")


@dataclass(frozen=True)
class _Plan:
    project: Project
    root: Package

    @functools.cached_property
    def packages(self) -> list[Package]:
        return [self.root, *self.root.members(self.project)]

    @functools.cached_property
    def lock(self) -> str | None:
        """Of several, that of the package manager which the project names."""
        named = str(self.root.manifest.get("packageManager"))
        names = sorted(_LOCKS, key=lambda name: not named.startswith(_LOCKS[name]))
        return next((path for path in map(self.root.path, names) if path in self.project.files), None)

    @property
    def manager(self) -> str:
        """With the version that reads the lock."""
        name, lock = _LOCKS[posixpath.basename(self.lock or "")], self.project.text(self.lock or "")
        named = (
            f"{self.root.manifest.get('packageManager')} {self.project.text(self.root.path('.yarnrc.yml'))}"
        )
        if name == "pnpm":
            major = _first(r"^pnpm@(9|\d\d)\.", named) or "10"
            return "pnpm " + {"5": "7", "6": "8"}.get(_first(r"lockfileVersion: ['\"]?(\d+)", lock), major)
        if name == "yarn" and (layout := _first(r"^__metadata:\s+version: (\d+)", lock)):
            # Exactly, if it is known: a later one runs no script until it has rewritten the lock.
            exact = _first(r"yarn[@-]([3-9]\.\d+\.\d+)(?![\d-])", named)
            return f"berry {exact or (3 if int(layout) < 8 else 4)}"
        return name

    @property
    def dating_manager(self) -> str:
        """Yarn can't resolve as of a date, and npm does not know `workspace:`."""
        specs = (spec for package in self.packages for spec in package.dependencies.values())
        is_pnpm = self.root.path("pnpm-workspace.yaml") in self.project.files
        return "pnpm 10" if is_pnpm or any(spec.startswith("workspace:") for spec in specs) else "npm"

    def files(self, *, exact: bool) -> dict[str, bytes]:
        """Without what changes at every release. Unless `exact`, without what no registry has."""
        start = len(posixpath.join(self.root.folder, ""))
        paths = [path for path in self.project.files if _INSTALL_FILES.fullmatch(path[start:])]
        files = {}
        for package in self.packages:
            keys = _INSTALL_KEYS if package is self.root else (*_INSTALL_KEYS, "version", "bin")
            manifest = {key: value for key, value in package.manifest.items() if key in keys}
            for key in () if exact else manifest.keys() & DEPENDENCY_KEYS:
                specs = package.table(key).items()
                manifest[key] = {name: spec for name, spec in specs if not _OUTSIDE_REGISTRIES.match(spec)}
            files[package.path("package.json")] = json.dumps(manifest, indent=2).encode()
            local = (spec.removeprefix("file:") for spec in package.dependencies.values())
            paths += [package.path(path) for path in local if path.endswith(".tgz")]
        settings = _LAYOUT_SETTING.findall(self.project.text(self.root.path(".npmrc")))
        files[self.root.path(".npmrc")] = "\n".join(settings).encode()
        if self.lock:
            text = self.project.text(self.lock)
            own_version = rf'("name": {re.escape(json.dumps(self.root.name))},\s+"version": )"[^"]*"'
            files[self.lock] = re.sub(own_version, r'\1"0.0.0"', text[:500]).encode() + text[500:].encode()
        return self.project.read(*paths) | files

    def empty(self) -> Recipe:
        folders = [package.path("node_modules") for package in self.packages]
        tracked = {path.partition("node_modules/")[0] + "node_modules" for path in self.project.files}
        path = f"{DEPENDENCIES}/node/bin:{CHECKOUT}/{folders[0]}/.bin"
        # One that builds itself with an earlier release of itself must keep that.
        wanted = {name for name, spec in self.root.dependencies.items() if re.match(r"[\^~>\d]", spec)}
        own = [package.name for package in self.packages if package.name and package.name not in wanted]
        return Recipe(
            name="node",
            evict=_inside(["node", f"{_INSIDE}/evict.cjs", json.dumps(own), *folders]),
            kept=tuple(folder for folder in folders if folder not in tracked),
            build=self._build(),
            writable=("/node_modules",),
            start=self._link_by_name(),
            env={"PATH": path, **_ENV},
            mounts=(Mount(_SCRIPTS, _INSIDE),),
            connect=functools.partial(registry.connect, cutoff=self.project.cutoffs[1]),
        )

    def installing(self, command: str, files: dict[str, bytes]) -> Recipe:
        folder = shlex.quote(self.root.folder or ".")
        install = f"(cd {folder}\n. {_INSIDE}/install.sh\n{command}\nfinish) {made_with('node', '--version')}"
        return replace(self.empty(), files=files, install=install)

    def _link_by_name(self) -> str:
        """Node.js looks in /node_modules last, so the product can be imported by its name from anywhere."""
        if not re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", self.root.name):
            return ""
        link, target = f"/node_modules/{self.root.name}", posixpath.join(CHECKOUT, self.root.folder)
        return f"mkdir -p {posixpath.dirname(link)} && ln -sfT {shlex.quote(target)} {link}"

    def _build(self) -> str:
        """A build that fails, over types for one, has often made all that the tests need."""
        unbuilt = [package for package in self.packages if package.is_unbuilt(self.project)]
        # The root's `build` knows the order of a workspace.
        builders = [self.root] if unbuilt and "build" in self.root.table("scripts") else unbuilt
        return "\n".join(
            f"(cd {shlex.quote(package.folder or '.')} && CI=true npm run {package.build_script}) || true"
            for package in builders
            if package.build_script
        )


def _first(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text, re.M)) else ""


def _inside(words: list[str]) -> str:
    """The digest keeps results of older versions of the scripts out of use."""
    version = digest(b"".join(path.read_bytes() for path in sorted(_SCRIPTS.iterdir())))
    return f"{shlex.join(words)} # {version[:12]}"
