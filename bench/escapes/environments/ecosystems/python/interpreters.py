"""The Python of a commit's date: which version that is, and where to get it."""

import functools
import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from uv import find_uv_bin

from escapes.environments.project import Project
from escapes.environments.store import EnvironmentFailed, Log, made_once
from escapes.errors import InputError
from escapes.sandbox.files import remove_tree
from escapes.sandbox.sandbox import Mount, Outcome
from escapes.sandbox.toolchains import Toolchains, base_python, python_toolchain

_OLDEST = 6  # that uv can install into
_EARLY_RELEASES = {6: date(2016, 12, 23), 7: date(2018, 6, 27)}
_WHEELS_APPEAR = timedelta(days=180)
_DOWNLOADED = "/deps/interpreter"
_REQUIRES = re.compile(r"""(?:requires-python|python_requires)\s*=\s*["']?([<>=!~][^"'\n#]*)""")
_CLASSIFIER = re.compile(r"Programming Language :: Python :: 3\.(\d+)")


@dataclass(frozen=True)
class Interpreter:
    program: str
    """Inside the sandbox."""
    mounts: tuple[Mount, ...] = ()
    toolchains: tuple[Toolchains, ...] = ()


def interpreter(project: Project, build_files: str, *, download: bool) -> Interpreter:
    """Failing the right version, the nearest that the project allows. One asked for is a must."""
    if project.python:
        asked = _minor(project.python)
        return _installed_here(asked) or _downloaded(asked, project.cache)
    wanted, *others = preferred_versions(project.date.date(), build_files, project.text(".python-version"))
    if download:
        with suppress(EnvironmentFailed):
            return _installed_here(wanted) or _downloaded(wanted, project.cache)
    return next(filter(None, map(_installed_here, [wanted, *others])))


def is_ahead_of_its_time(project: Project) -> bool:
    """The version asked for had not been released, so few packages had wheels for it."""
    return project.python is not None and _release(_minor(project.python)) > project.date.date()


def _minor(version: str) -> int:
    if not (found := re.fullmatch(r"3\.(\d+)(\.\d+)?", version.strip())):
        raise InputError(f"{version!r} is not a version of Python: write it as 3.12")
    return int(found[1])


def preferred_versions(day: date, build_files: str, pinned: str) -> list[int]:
    """Minor versions, best first: the pinned one, or the newest that the project then supported."""
    minors = range(_OLDEST, max(day.year - 2010, *_installed()) + 1)
    specifier = SpecifierSet()
    if requires := _REQUIRES.search(build_files):
        with suppress(InvalidSpecifier):
            specifier = SpecifierSet(requires[1])
    named = [int(minor) for minor in _CLASSIFIER.findall(build_files) if _release(int(minor)) <= day]
    settled = [minor for minor in minors if _release(minor) + _WHEELS_APPEAR <= day]
    pin = re.match(r"\s*3\.(\d+)", pinned)
    wanted = int(pin[1]) if pin else max(named or settled or [_OLDEST])

    def is_allowed(minor: int) -> bool:
        return any(specifier.contains(f"3.{minor}.{patch}") for patch in (0, 99))

    return sorted(minors, key=lambda minor: (not is_allowed(minor), minor > wanted, abs(minor - wanted)))


def _release(minor: int) -> date:
    return _EARLY_RELEASES.get(minor) or date(2011 + minor, 10, 15)  # every October since 3.8


def _installed_here(minor: int) -> Interpreter | None:
    program = _installed().get(minor)
    return Interpreter(str(program), toolchains=(python_toolchain(program),)) if program else None


@functools.cache
def _installed() -> dict[int, Path]:
    home = Path.home()
    managers = [
        Path(os.environ.get("PYENV_ROOT", home / ".pyenv"), "versions"),
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR", home / ".local/share/uv/python")),
    ]
    folders = [folder for manager in managers for folder in sorted(manager.glob("*/bin"))]
    programs = [path for f in [*folders, *map(Path, os.get_exec_path())] for path in f.glob("python3.*")]
    found: dict[int, Path] = {}
    for program in map(Path.resolve, [base_python(), *programs]):
        # A standard library beside it tells an interpreter from a shim.
        version, prefix = re.fullmatch(r"python3\.(\d+)", program.name), program.parent.parent
        if version and int(version[1]) >= _OLDEST and any(prefix.glob(f"lib*/{program.name}/os.py")):
            found.setdefault(int(version[1]), program)
    return found


def _downloaded(minor: int, cache: Path) -> Interpreter:
    """From uv's builds, or else conda-forge's. Both installers are trusted, so they run unsandboxed."""

    def make(folder: Path, log: Log) -> None:
        work, prefix = folder / "work", folder / "prefix"
        uv = [find_uv_bin(), "python", "install", "--no-bin", "--no-cache", "-i", str(work), f"3.{minor}"]
        conda = ["create", "-qy", "-r", str(work), "-p", str(prefix), "--relocate-prefix", _DOWNLOADED]
        conda += ["--override-channels", "-c", "conda-forge", "--always-copy", f"python=3.{minor}"]
        try:
            _run(uv, log, {"UV_HTTP_RETRIES": "0"})
            next(work.glob("cpython-*")).resolve().rename(prefix)
        except EnvironmentFailed:
            if not (micromamba := shutil.which("micromamba")):
                raise
            _run([micromamba, *conda], log, {"HOME": str(work), "CONDA_PKGS_DIRS": str(work / "packages")})
        for leftover in [work, *prefix.glob("lib/python*/site-packages/*/")]:
            remove_tree(leftover)

    prefix = made_once(cache, "pythons", f"python-3-{minor}", make) / "prefix"
    return Interpreter(f"{_DOWNLOADED}/bin/python3.{minor}", mounts=(Mount(prefix, _DOWNLOADED),))


def _run(command: list[str], log: Log, env: dict[str, str]) -> None:
    done = subprocess.run(command, env={**os.environ, **env}, cwd="/", capture_output=True, text=True)
    outcome = Outcome(done.returncode, "", "", done.stdout + done.stderr, 0, killed=done.returncode < 0)
    log.check(" ".join(command), outcome)
