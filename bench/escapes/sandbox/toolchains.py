"""What a sandbox sees of this machine: compilers and interpreters, without what was installed into them.

A package installed here may be a later release of the product under test, which would give its bugs away.
"""

import functools
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

LINKS = "/run/escapes/bin"
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
# The rest of /etc holds this machine's names, accounts and keys.
_SETTINGS = (
    "alternatives", "fonts", "java*", "ld.so.*", "maven/m2.conf", "mime.types", "os-release", "protocols",
    "services", "ssl/certs", "ssl/openssl.cnf", "pki/ca-trust", "pki/tls/certs", "crypto-policies",
)  # fmt: skip
_LIBRARIES = (
    "lib*/python*/*-packages", "lib*/node_modules", "lib*/ruby/gems", "share/gocode", "share/cargo",
    "share/maven-repo", "src", "etc",
)  # fmt: skip
_PART_OF_NODE = ("npm", "corepack")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")


@dataclass
class Toolchains:
    shown: list[Path] = field(default_factory=list)
    """Read-only, at the paths they have outside, since few toolchains can be moved."""
    hidden: list[Path] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)

    def add_prefix(self, prefix: Path, *parts: str) -> None:
        """Only these parts: a prefix may be as wide as ~/.local, or hold a package cache."""
        if prefix not in (Path("/usr"), Path("/usr/local")):
            self.shown += [path for part in parts for path in sorted(prefix.glob(part))]
            self.path.append(str(prefix / "bin"))
        self.hidden += [path for part in _LIBRARIES[:2] for path in prefix.glob(part)]


def base_python() -> Path:
    """The interpreter behind our own virtual environment."""
    return Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}").resolve()


def python_toolchain(interpreter: Path) -> Toolchains:
    toolchain = Toolchains()
    toolchain.add_prefix(interpreter.parent.parent, "bin/python*", "include", "lib", "lib64")
    return toolchain


def toolchains() -> Toolchains:
    return _discover(os.environ.get("PATH", os.defpath))


@functools.cache
def _discover(search_path: str) -> Toolchains:
    found = python_toolchain(base_python())
    found.path.insert(0, LINKS)
    found.links = {f"{LINKS}/{name}": str(base_python()) for name in ("python", "python3")}
    for folder in (Path("/", name) for name in _SYSTEM):
        if folder.is_symlink():
            found.links[str(folder)] = str(folder.readlink())
        elif folder.exists():
            found.shown.append(folder)
    found.shown += [path for name in _SETTINGS for path in sorted(Path("/etc").glob(name)) if path.exists()]
    prefixes = [Path("/usr"), Path("/usr/local")]
    found.hidden += [path for prefix in prefixes for name in _LIBRARIES for path in prefix.glob(name)]
    # Each is asked where it lives, since what is on PATH is often a version manager's shim.
    if node := _ask(search_path, "node", "-p", "process.execPath"):
        prefixes.append(node.parent.parent)
        found.add_prefix(node.parent.parent, "bin/node", "include/node", "lib")
    for prefix in prefixes:
        _add_npm(found, prefix)
    if go := _ask(search_path, "go", "env", "GOROOT"):
        found.shown.append(go)
        found.path.append(str(go / "bin"))
    if rust := _ask(search_path, "rustc", "--print", "sysroot"):
        found.add_prefix(
            rust, "bin/cargo*", "bin/rust*", "bin/clippy*", "lib*/rustlib", "lib*/*.so*", "libexec"
        )
    if java := shutil.which("javac", path=search_path):
        home = Path(java).resolve().parent.parent
        if (home / "release").is_file():
            found.shown.append(home)
            found.path.append(str(home / "bin"))
    found.path += _SYSTEM_PATH
    return found


def _add_npm(found: Toolchains, prefix: Path) -> None:
    found.shown += [path for name in _PART_OF_NODE for path in prefix.glob(f"lib/node_modules/{name}")]
    for name in (*_PART_OF_NODE, "npx"):
        if (program := prefix / "bin" / name).is_symlink():
            found.links[f"{LINKS}/{name}"] = str(program.resolve())


def _ask(search_path: str, name: str, *arguments: str) -> Path | None:
    if not (program := shutil.which(name, path=search_path)):
        return None
    # From the root, so that no project's settings choose, or download, another version.
    answer = subprocess.run([program, *arguments], cwd="/", capture_output=True, text=True).stdout.strip()
    return Path(answer).resolve() if answer and Path(answer).exists() else None
