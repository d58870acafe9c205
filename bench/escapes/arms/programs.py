"""Programs of this machine that an arm brings into the sandbox, without what is installed beside them."""

import functools
import json
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from escapes.sandbox.sandbox import Limits, Mount, Sandbox
from escapes.sandbox.toolchains import toolchains

TOOLS = "/run/escapes/tools"
_VERSION = re.compile(r"\d+\.\d+[\w.+-]*")


@dataclass(frozen=True)
class Program:
    command: str
    """Starts it in a sandbox that has these mounts."""
    mounts: tuple[Mount, ...] = ()
    version_arguments: str = "--version"

    @classmethod
    def of_file(cls, file: Path, name: str) -> "Program":
        return cls(f"{TOOLS}/{name}", (Mount(file.resolve(), f"{TOOLS}/{name}"),))

    def version(self) -> str:
        return _version(self, tuple(mount.source.stat().st_ctime_ns for mount in self.mounts))


def on_path(name: str) -> Path | None:
    return Path(found).resolve() if (found := shutil.which(name)) else None


def find_program(name: str, npm_package: str | None = None) -> Program | None:
    """On PATH, as one file or as an npm package."""
    if not (file := on_path(name)):
        return None
    if npm_package:
        # npm links to a script in the package; pnpm writes a script beside the packages.
        for folder in (file.parent.parent, file.parent.parent / npm_package):
            manifest = folder / "package.json"
            if manifest.is_file() and (about := json.loads(manifest.read_bytes())).get("name") == npm_package:
                mounts = _npm_mounts(folder.resolve(), npm_package, [*about.get("optionalDependencies", {})])
                start = about["bin"][name]
                return Program(f"{_interpreter(folder / start)}{mounts[0].target}/{start}", mounts)
    return Program.of_file(file, name)


def _interpreter(start: Path) -> str:
    """This machine's Node.js, since the product's environment may put an older one first on PATH."""
    with start.open("rb") as file:
        is_script = file.read(19) == b"#!/usr/bin/env node"
    node = is_script and shutil.which("node", path=":".join(toolchains().path))
    return f"{shlex.quote(node)} " if node else ""


def _npm_mounts(folder: Path, package: str, native: list[str]) -> tuple[Mount, ...]:
    """Native code is a package of its own, beside this one unless it is inside it."""
    modules = folder.parents[package.count("/")]
    beside = {name: (modules / name).resolve() for name in native if (modules / name).is_dir()}
    places = {package: folder} | beside
    return tuple(Mount(place, f"{TOOLS}/node_modules/{name}") for name, place in places.items())


@functools.cache
def _version(program: Program, changed: tuple[int, ...]) -> str:
    """As it says in the sandbox, where it will run. `changed` is there to notice an upgrade."""
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), program.mounts, limits=Limits(seconds=120))
        outcome = sandbox.run(f"{program.command} {program.version_arguments}")
    return found[0] if outcome.exit_code == 0 and (found := _VERSION.search(outcome.stdout)) else "unknown"
