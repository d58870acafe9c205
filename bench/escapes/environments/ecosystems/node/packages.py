"""What a commit's package.json files say."""

import fnmatch
import json
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from escapes.environments.ecosystems.manifests import folders_with
from escapes.environments.project import Project

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
DEPENDENCY_KEYS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_BUILD_SCRIPTS = ("build", "compile", "prepare", "prepack", "prepublishOnly", "prepublish")
_ENTRY_ENDINGS = ("", ".js", ".json", "/index.js")


@dataclass(frozen=True)
class Package:
    folder: str
    manifest: dict[str, Any]

    @classmethod
    def read(cls, project: Project, folder: str) -> "Package":
        """One that can't be read says nothing."""
        with suppress(ValueError, RecursionError):
            if isinstance(manifest := json.loads(project.text(posixpath.join(folder, "package.json"))), dict):
                return cls(folder, manifest)
        return cls(folder, {})

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def table(self, key: str) -> dict[str, str]:
        found = self.manifest.get(key)
        return {name: str(value) for name, value in found.items()} if isinstance(found, dict) else {}

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or "")

    @property
    def dependencies(self) -> dict[str, str]:
        return {name: wanted for key in DEPENDENCY_KEYS for name, wanted in self.table(key).items()}

    @property
    def build_script(self) -> str | None:
        return next((name for name in _BUILD_SCRIPTS if name in self.table("scripts")), None)

    def is_unbuilt(self, project: Project) -> bool:
        """It names a way in that the commit does not hold."""
        entries = _strings([self.manifest.get(key) for key in ("main", "bin", "exports")])
        return any(
            all(self.path(entry + ending) not in project.files for ending in _ENTRY_ENDINGS)
            for entry in entries
            if "*" not in entry and not entry.endswith(("/", "ts"))
        )

    def members(self, project: Project) -> list["Package"]:
        """The other packages of its workspace, and the local folders that it depends on."""
        listed = self.manifest.get("workspaces")
        with suppress(yaml.YAMLError):
            listed = yaml.safe_load(project.text(self.path("pnpm-workspace.yaml"))) or listed
        patterns = list(_strings(listed.get("packages") if isinstance(listed, dict) else listed))
        local = [spec.partition(":") for spec in self.dependencies.values()]
        patterns += [path for kind, _, path in local if kind in ("file", "link", "portal")]
        wanted = [self.path(pattern) for pattern in patterns if not pattern.startswith("!")]
        return [
            Package.read(project, folder)
            for folder in folders_with(project, "package.json")
            if folder != self.folder
            and "node_modules" not in folder.split("/")
            and any(_matches(folder, pattern) for pattern in wanted)
        ]


def _matches(folder: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(folder, pattern) and (
        "**" in pattern or folder.count("/") == pattern.count("/")
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
