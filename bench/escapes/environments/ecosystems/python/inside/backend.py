"""Calling the project's own build backend."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from escapes.environments.ecosystems.python.inside.source import Source

BUILDER = "/deps/python/builder"
"""A virtual environment with the project's build requirements."""

# In the builder's Python, which may be much older than ours.
_CALL = """\
import functools, importlib, sys
backend, hook, output = sys.argv[1:4]
sys.path[:1] = sys.argv[4:]
module, _, inner = backend.partition(":")
backend = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
(getattr(backend, hook, None) or backend.build_wheel)(output)
"""


def call(source: Source, folder: Path, hook: str) -> Path | None:
    """The folder that a hook filled, with any wheel unpacked. None if it failed."""
    if not Path(BUILDER).exists():
        return None
    work = Path(tempfile.mkdtemp())
    # In a copy, or its leftovers would put a second, stale product in the checkout.
    shutil.copytree(Path.cwd(), work / "tree", symlinks=True)
    output = work / "output"
    output.mkdir()
    backend = source.build_system.get("build-backend", "setuptools.build_meta")
    paths = source.build_system.get("backend-path", ["."] if backend == "setuptools.build_meta" else [])
    script = 'PATH="$0/bin:$PATH" exec python -c "$@"'
    command = ["sh", "-c", script, BUILDER, _CALL, backend, hook, str(output), *paths]
    if subprocess.run(command, cwd=work / "tree" / folder, stdout=sys.stderr).returncode:
        return None
    for wheel in output.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(output)
        wheel.unlink()
    return output if any(output.glob("*.dist-info")) else None
