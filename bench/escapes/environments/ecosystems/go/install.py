"""Runs in the sandbox, among the manifests alone: `install.py [CUTOFF [partly]]`.

Left to itself, Go would take today's release of whatever no go.mod names.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

_MOST_ROUNDS = 10


def main(cutoff: str = "", partly: str = "") -> None:
    plan = json.loads(Path("plan.json").read_text())
    own = {module["path"]: folder for folder, module in plan.items()}
    root = Path.cwd()
    for index, (folder, module) in enumerate(plan.items()):
        os.chdir(root / folder)
        imports = [
            path for path in module["imports"] if not any(f"{path}/".startswith(f"{it}/") for it in own)
        ]
        _prepare(module["path"], {path: root / folder for path, folder in own.items()})
        missing = _resolve(imports, cutoff)
        # The other modules are often examples and tools.
        if missing and index == 0 and not partly:
            sys.exit(f"No module provides {', '.join(missing)}")
        if packages := _buildable(imports):
            _go("build", *packages)


def _prepare(path: str, own: dict[str, Path]) -> None:
    """Where it requires a release of another module of the product, it gets the tree under test."""
    if not Path("go.mod").exists():
        Path("go.mod").write_text(f"module {path}\n")
    manifest = json.loads(_go("mod", "edit", "-json") or "{}")
    if not manifest.get("Go"):
        _go("mod", "edit", "-go=1.13")  # Or else Go writes in its own version, whose loops differ.
    required = {entry["Path"] for entry in manifest.get("Require") or ()}
    replaced = {entry["Old"]["Path"] for entry in manifest.get("Replace") or ()}
    for other in sorted(own.keys() & required - replaced):
        _go("mod", "edit", f"-replace={other}=./{os.path.relpath(own[other])}")


def _resolve(imports: list[str], cutoff: str) -> list[str]:
    """Returns the packages that stay missing."""
    tried: set[str] = set()
    missing: list[str] = []
    for _ in range(_MOST_ROUNDS):
        _go("mod", "download")
        if missing := _missing(imports):
            _go("mod", "download", "all")  # which also completes go.sum
            missing = _missing(imports)
        releases = {_release(package, cutoff) for package in missing if cutoff and package not in tried}
        tried.update(missing)
        if not (found := sorted(filter(None, releases))):
            break
        _go("mod", "edit", *(f"-require={release}" for release in found))
    return missing


def _missing(imports: list[str]) -> list[str]:
    """With no proxy to ask, Go completes go.mod only from what is downloaded."""
    mode = [] if _go("env", "GOWORK").strip() else ["-mod=mod"]
    template = "-{{if and .Error (not .Dir)}}{{.ImportPath}}{{end}}"
    # `errors` is always there, so that no answer at all can be told from nothing missing.
    listed = _go("list", *mode, "-e", "-deps", "-f", template, "errors", *imports, offline=True).splitlines()
    return [line[1:] for line in listed if line != "-"] if listed else imports


def _buildable(imports: list[str]) -> list[str]:
    template = '{{if not (or .Error .DepsErrors (eq .Name "main"))}}{{.ImportPath}}{{end}}'
    return _go("list", "-e", "-f", template, *imports, offline=True).split() if imports else []


def _release(package: str, cutoff: str) -> str | None:
    """Its module's highest version by then. One with no tags offers only its last commit."""
    parts = package.split("/")
    for length in range(len(parts), 1, -1):
        module = "/".join(parts[:length])
        versions = _go("list", "-m", "-versions", "-mod=mod", module).split()[1:]
        finals = [version for version in versions if "-" not in version]
        for version in [*reversed(finals or versions), "latest"]:
            found = json.loads(_go("list", "-m", "-json", "-mod=mod", f"{module}@{version}") or "{}")
            if "Time" in found and found["Time"] <= cutoff:
                return f"{module}@{found['Version']}"
    return None


def _go(*arguments: str, offline: bool = False) -> str:
    """What it prints. Its errors go to the log, and what they leave missing is noticed later."""
    env = {**os.environ, "GOPROXY": "off"} if offline else None
    return subprocess.run(["go", *arguments], env=env, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main(*sys.argv[1:])
