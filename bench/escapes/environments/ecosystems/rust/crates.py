"""What a commit's Cargo.toml files say."""

import posixpath
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from escapes.environments.ecosystems.manifests import folders_with
from escapes.environments.project import Project

_USUAL_FOLDERS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}


@dataclass(frozen=True)
class Crate:
    folder: str
    manifest: dict[str, Any]

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def table(self, key: str) -> dict[str, Any]:
        found = self.manifest.get(key)
        return found if isinstance(found, dict) else {}

    def targets(self, kind: str) -> list[dict[str, Any]]:
        """Only those that the manifest lists."""
        found = self.manifest.get(kind)
        return [target for target in found if isinstance(target, dict)] if isinstance(found, list) else []

    @property
    def name(self) -> str:
        return str(self.table("package").get("name", ""))

    @property
    def library(self) -> str:
        """Where it would be, if there is one."""
        return self.path(str(self.table("lib").get("path", "src/lib.rs")))

    def roots(self) -> list[str]:
        """The source files that Cargo may look for when it reads the manifest."""
        paths = ["src/main.rs", "build.rs", str(self.table("package").get("build"))]
        for kind, folder in _USUAL_FOLDERS.items():
            for target in self.targets(kind):
                usual = f"{folder}/{target.get('name')}"
                paths += [str(target.get("path")), f"{usual}.rs", f"{usual}/main.rs"]
        return [self.library, *map(self.path, paths)]


def crates(project: Project) -> list[Crate]:
    """Workspaces too. A manifest that can't be read, such as a template, is left out."""
    found = []
    paths = {posixpath.join(folder, "Cargo.toml"): folder for folder in folders_with(project, "Cargo.toml")}
    for path, content in project.read(*paths).items():
        with suppress(ValueError, RecursionError):
            found.append(Crate(paths[path], tomllib.loads(content.decode("utf-8-sig"))))
    return found
