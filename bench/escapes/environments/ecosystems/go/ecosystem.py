"""Recipes for a Go project: its modules downloaded, and all that it imports compiled."""

import json
import posixpath
import re
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from escapes.environments.ecosystems.go.modules import Module, modules
from escapes.environments.layers import install
from escapes.environments.project import Project
from escapes.environments.recipe import DEPENDENCIES, Recipe
from escapes.environments.registries import Registries
from escapes.errors import MissingTool
from escapes.sandbox.sandbox import Mount

_DEPS, _STANDARD, _CACHE = f"{DEPENDENCIES}/go", f"{DEPENDENCIES}/go-standard", "/cache/go"
_ENV = {
    "GOMODCACHE": f"{_DEPS}/modules",
    "GOBIN": f"{_DEPS}/bin",
    "GOPROXY": "off",
    "GOSUMDB": "off",  # go.sum still holds
    "GOTOOLCHAIN": "local",
    "GOFLAGS": "-modcacherw -buildvcs=false",
    "PATH": f"{_DEPS}/bin",
}
_MANIFESTS = ("go.mod", "go.sum", "go.work", "go.work.sum")
_NETWORK_PACKAGES = "net/http/httptest encoding/json encoding/xml html/template"


class Go:
    suffixes = (".go",)

    def recipes(self, project: Project) -> Iterator[Recipe]:
        """As go.mod says; then with what it leaves out, as of each cutoff; then whatever can be had."""
        found = modules(project)
        bare = self._bare(project, found)
        # With a go.mod, Go uses a vendor folder by itself.
        needy = [
            module
            for module in found
            if not all(
                posixpath.join(module.folder, it) in project.files for it in ("vendor/modules.txt", "go.mod")
            )
        ]
        if not any(module.outside_imports for module in needy) and "go.mod" in project.files:
            yield bare
            return
        plan = {it.folder: {"path": it.path, "imports": it.outside_imports} for it in needy}
        folders = {"", *(module.folder for module in found)}
        files = project.read(*(posixpath.join(folder, name) for folder in folders for name in _MANIFESTS))
        files |= {
            "plan.json": json.dumps(plan).encode(),
            "install.py": Path(__file__).with_name("install.py").read_bytes(),
        }
        for arguments in ("", *project.cutoffs, f"{project.cutoffs[1]} partly"):
            steps = [f"export GOCACHE={_DEPS}/cache", _fill(_STANDARD), f"python3 -I install.py {arguments}"]
            steps.append("find $GOCACHE -type l -delete")
            start = "\n".join([bare.start, _fill(_DEPS), _IMPOSE])
            yield replace(bare, files=files, install="\n".join(steps), start=start)

    def bare(self, project: Project) -> Recipe:
        return self._bare(project, modules(project))

    def _bare(self, project: Project, found: list[Module]) -> Recipe:
        # The module cache spells a capital as "!" and its small letter.
        own = [re.sub(r"[A-Z]", lambda capital: f"!{capital[0].lower()}", module.path) for module in found]
        copies = [
            f"{_DEPS}/modules/{it}"
            for path in map(shlex.quote, own)
            for it in (f"{path}@*", f"cache/download/{path}/@v/*.zip")
        ]
        return Recipe(
            name="go",
            evict=f"rm -rf {' '.join(copies)}",
            writable=(_CACHE,),
            start=_fill(_STANDARD),
            env={**_ENV, "GOCACHE": _CACHE},
            mounts=(Mount(_standard_library(project, found), _STANDARD),),
            connect=_connect,
        )


_IMPOSE = f"cp -r --remove-destination {_DEPS}/manifests/. ."
"""Every commit gets the versions that were installed."""


def _fill(layer: str) -> str:
    """Go must be able to add to its cache, but never changes an entry, so links will do."""
    return f"cp -rsf {layer}/cache/. $GOCACHE && rm -f $GOCACHE/*.txt"


def _standard_library(project: Project, found: list[Module]) -> Path:
    """Compiled once for all products, since it takes longer than most of them."""
    uses_network = any(path.startswith(("net/", "crypto/tls")) for module in found for path in module.imports)
    packages = f"testing testing/internal/testdeps {_NETWORK_PACKAGES if uses_network else ''}"
    env = {"GOCACHE": f"{_STANDARD}/cache", "GOTOOLCHAIN": "local"}
    recipe = Recipe("go-standard", install=f"go build {packages} # {_setting('GOVERSION')}", env=env)
    return install(recipe, project.cache).folder / "deps"


def _connect(registries: Registries) -> dict[str, str]:
    """Only proxies: `direct` would need every forge."""
    proxies = re.findall(r"https?://[^,|]+", _setting("GOPROXY"))
    return {"GOPROXY": ",".join(map(registries.reach, proxies)) or "off"}


def _setting(name: str) -> str:
    try:
        return subprocess.run(["go", "env", name], cwd="/", capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        raise MissingTool("Go is needed to build a Go product") from None
