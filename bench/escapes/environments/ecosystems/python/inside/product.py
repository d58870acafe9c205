"""Making the product importable from its own tree, with its metadata, entry points and programs."""

import shutil
import subprocess
import sys
from importlib.metadata import Distribution
from pathlib import Path

from escapes.environments.ecosystems.python.inside import backend, layout
from escapes.environments.ecosystems.python.inside.source import BUILD_FILES, Source, canonical

VENV = "/deps/python/venv"
OUTPUT = "/built/python"
_METADATA_HOOK = "prepare_metadata_for_build_wheel"
# Checked by hash, bytecode holds in every copy of the commit, and gives way to an edit.
_PRECOMPILE = ("-I", "-m", "compileall", "--invalidation-mode", "checked-hash", "-x", "(?i)/tests?/")
_PROGRAM = f"""\
#!{VENV}/bin/python
import sys
from {{module}} import {{first}}
sys.exit({{function}}())
"""
# Read from a .pth file: the tree goes after the standard library, but before anything installed.
_ON_PATH = (
    "import sys; at = [p.startswith({venv!r}) for p in sys.path].index(True); sys.path[at:at] = {paths!r}\n"
)


def describe(folder: str) -> None:
    """Prints the METADATA file."""
    source = _source(Path(folder))
    made = backend.call(source, Path(folder), _METADATA_HOOK)
    print(next(made.glob("*.dist-info/METADATA")).read_text() if made else source.metadata())


def build(folder: str) -> None:
    source, tree = _source(Path(folder)), Path(folder).resolve()
    site, programs = Path(OUTPUT, "site"), Path(OUTPUT, "bin")
    site.mkdir(parents=True)
    programs.mkdir()
    if _was_installed_by_setup():
        return
    made = None
    if source.is_package and not source.is_static:
        # A wheel shows where the code lives and what is generated, but must not cost a compilation.
        made = None if source.may_compile else backend.call(source, Path(folder), "build_wheel")
        made = made or backend.call(source, Path(folder), _METADATA_HOOK)
    distribution = _write_metadata(source, made, site)
    roots = layout.guessed_roots(tree, distribution.name if distribution else "")
    if source.may_compile and Path(backend.BUILDER).exists() and layout.needs_compiling(roots):
        made = backend.call(source, Path(folder), "build_wheel") or sys.exit("The product would not compile")
    if made:
        roots = _take_from_wheel(made, tree, site, programs) or roots
    for point in distribution.entry_points if distribution else ():
        if point.group in ("console_scripts", "gui_scripts"):
            text = _PROGRAM.format(module=point.module, first=point.attr.split(".")[0], function=point.attr)
            _write_program(programs / point.name, text.encode())
    for package in layout.packages_in(roots):
        subprocess.run([f"{VENV}/bin/python", *_PRECOMPILE, package], capture_output=True)
    Path(OUTPUT, "product.pth").write_text(_ON_PATH.format(venv=VENV, paths=[*map(str, roots), str(site)]))


def _source(folder: Path) -> Source:
    files = {name: folder / name for name in BUILD_FILES}
    return Source({n: p.read_text("utf-8-sig", "replace") if p.is_file() else "" for n, p in files.items()})


def _was_installed_by_setup() -> bool:
    return any("file:///product" in path.read_text() for path in Path(VENV).glob("lib/*/*/*/direct_url.json"))


def _write_metadata(source: Source, made: Path | None, site: Path) -> Distribution | None:
    if made:
        info = next(made.glob("*.dist-info"))
        return Distribution.at(shutil.copytree(info, site / info.name))
    if "name" not in source.project:
        return None
    name = canonical(source.project["name"]).replace("-", "_")
    info = site / f"{name}-{source.project.get('version', '0')}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(source.metadata())
    (info / "entry_points.txt").write_text(source.entry_points())
    return Distribution.at(info)


def _take_from_wheel(wheel: Path, tree: Path, site: Path, programs: Path) -> list[Path]:
    """Adds what the tree lacks, but no compiled module that would mask its own source. Returns the roots."""
    roots = layout.wheel_roots(tree, wheel)
    for file in (path for path in wheel.rglob("*") if path.is_file()):
        relative = file.relative_to(wheel)
        if relative.match("*.data/scripts/*"):
            _write_program(programs / file.name, file.read_bytes())
        elif not relative.parts[0].endswith((".dist-info", ".data")):
            target = roots.get(relative.parts[0], site) / relative
            masks = file.suffix == ".so" and target.with_name(f"{file.name.split('.')[0]}.py").exists()
            if not target.exists() and not masks:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)
    return sorted(set(roots.values()))


def _write_program(path: Path, content: bytes) -> None:
    path.write_bytes(f"#!{VENV}/bin/python".encode() + content[8:] if content[:8] == b"#!python" else content)
    path.chmod(0o755)
