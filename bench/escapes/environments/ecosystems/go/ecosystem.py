"""Recipes for a Go project: its modules downloaded, and all that it imports compiled."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from escapes.environments.ecosystems.go.modules import Module, modules
from escapes.environments.ecosystems.tools import answer, made_with
from escapes.environments.layers import install
from escapes.environments.project import Project
from escapes.environments.recipe import DEPENDENCIES, Recipe
from escapes.environments.registries import Registries
from escapes.environments.store import EnvironmentFailed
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
        bare = _bare(project, found)
        if not (needy := [module for module in found if not module.is_complete]):
            yield bare
            return
        plan = {module.folder: {"path": module.path, "imports": module.outside_imports} for module in needy}
        files = project.read(*_manifests(found))
        files["plan.json"] = json.dumps(plan).encode()
        files["install.py"] = Path(__file__).with_name("install.py").read_bytes()
        for arguments in ("", *project.cutoffs, f"{project.cutoffs[1]} partly"):
            steps = [
                f"export GOCACHE={_DEPS}/cache {made_with('go', 'version')}",
                _fill(_STANDARD),
                f"python3 -I install.py {arguments}",
                "find $GOCACHE -type l -delete",
            ]
            yield replace(bare, files=files, install="\n".join(steps))

    def bare(self, project: Project) -> Recipe:
        return _bare(project, modules(project))


def _bare(project: Project, found: list[Module]) -> Recipe:
    """The manifests are kept as the installation left them, so that every commit gets those versions."""
    # The module cache spells a capital as "!" and its small letter.
    own = [shlex.quote(re.sub(r"[A-Z]", lambda capital: f"!{capital[0].lower()}", it.path)) for it in found]
    copies = " ".join(f"{_DEPS}/modules/{{{path}@*,cache/download/{path}/@v/*.zip}}" for path in own)
    keep = (
        f"tar --ignore-failed-read -cf {_DEPS}/manifests.tar -- {shlex.join(_manifests(found))} 2>/dev/null"
    )
    impose = f"[ ! -e {_DEPS}/manifests.tar ] || tar -xmf {_DEPS}/manifests.tar"
    return Recipe(
        name="go",
        evict=f"rm -rf {copies}\n{keep}",
        writable=(_CACHE,),
        start="\n".join([_fill(_STANDARD), _fill(_DEPS), impose]),
        env={**_ENV, "GOCACHE": _CACHE},
        mounts=_standard_library(project, found),
        connect=_connect,
    )


def _manifests(found: list[Module]) -> list[str]:
    folders = sorted({"", *(module.folder for module in found)})
    return [posixpath.join(folder, name) for folder in folders for name in _MANIFESTS]


def _fill(layer: str) -> str:
    """Go must be able to add to its cache, but never changes an entry, so links will do."""
    return f"[ ! -d {layer}/cache ] || {{ mkdir -p $GOCACHE; cp -rsf {layer}/cache/?? $GOCACHE; }}"


def _standard_library(project: Project, found: list[Module]) -> tuple[Mount, ...]:
    """Compiled once for all products, since it takes longer than most of them."""
    uses_network = any(path.startswith(("net/", "crypto/tls")) for module in found for path in module.imports)
    packages = f"testing testing/internal/testdeps {_NETWORK_PACKAGES if uses_network else ''}"
    env = {"GOCACHE": f"{_STANDARD}/cache", "GOTOOLCHAIN": "local"}
    recipe = Recipe("go-standard", install=f"go build {packages} {made_with('go', 'version')}", env=env)
    with suppress(EnvironmentFailed):  # There is no Go here, which a `setup` command may not need.
        return (Mount(install(recipe, project.cache).folder / "deps", _STANDARD),)
    return ()


def _connect(registries: Registries) -> dict[str, str]:
    """Relayed, since a proxy may redirect to its storage. `direct` would need every forge."""
    proxies = re.findall(r"https?://[^,|]+", answer("go", "env", "GOPROXY"))
    return {"GOPROXY": ",".join(map(registries.relay, proxies)) or "off"}
