"""Recipes for a Rust project. Its dependencies are compiled once, for crates of its own that are empty."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import tomli_w

from escapes.environments.ecosystems.manifests import main_folder
from escapes.environments.ecosystems.rust import registry
from escapes.environments.ecosystems.rust.crates import crates
from escapes.environments.ecosystems.tools import made_with
from escapes.environments.layers import install
from escapes.environments.project import Project
from escapes.environments.recipe import DEPENDENCIES, Recipe
from escapes.environments.store import EnvironmentFailed
from escapes.records.base import digest
from escapes.sandbox.sandbox import Mount
from escapes.workspace.files import write_bytes

_DEPS = f"{DEPENDENCIES}/rust"
_ENV = {
    "CARGO_HOME": f"{_DEPS}/home",
    "CARGO_NET_OFFLINE": "true",
    "CARGO_TERM_COLOR": "never",
    "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS": "fallback",
    # Today's compiler warns of more than the commit's did, and many crates deny warnings.
    "CARGO_BUILD_RUSTFLAGS": "--cap-lints=warn",
    # These two would take most of the time and the disk.
    "CARGO_INCREMENTAL": "0",
    "CARGO_PROFILE_DEV_DEBUG": "0",
    "PATH": f"{_DEPS}/home/bin",
}
_SETTINGS = (".cargo/config.toml", ".cargo/config")
_PROGRAM = re.compile(r"src/bin/[^/]+(/main)?\.rs")
_USE_MIRROR = """[ -z "$CARGO_MIRROR" ] || ( mkdir -p $CARGO_HOME; cd $CARGO_HOME
echo "source = { crates-io.replace-with = 'mirror', mirror.registry = '$CARGO_MIRROR' }" >config.toml; )"""
# Those in the lock are earlier releases, which a dependency needs.
_EVICT = r"""for copy in $CARGO_HOME/registry/{src,cache}/*/*; do
  [[ $(basename "$copy" .crate) =~ ^($own)-([0-9]+\.[0-9]+\..*)$ ]] || continue
  grep -sA1 -xF "name = \"${BASH_REMATCH[1]}\"" $CARGO_HOME/../Cargo.lock |
    grep -qxF "version = \"${BASH_REMATCH[2]}\"" || rm -rf "$copy"
done"""


class Rust:
    suffixes = (".rs",)

    def recipes(self, project: Project) -> Iterator[Recipe]:
        """As locked; then as of each cutoff."""
        if (folder := main_folder(project, "Cargo.toml", self.suffixes)) is None:
            return
        bare, files = self.bare(project), _skeleton(project)
        if not any(b"dependencies" in text for text in files.values()):
            yield replace(bare, install="", start=_USE_MIRROR)
            return
        files["install.sh"] = Path(__file__).with_name("install.sh").read_bytes()
        lock = project.read(posixpath.join(folder, "Cargo.lock"))
        start = "\n".join([*_add_test_tools(project), _start(folder)])
        ways = [("cargo fetch --locked", lock)] if lock else []
        for resolve, locks in [*ways, *((f"as_of {cutoff}", {}) for cutoff in project.cutoffs)]:
            steps = [bare.install, ". ./install.sh", f"cd {shlex.quote(folder or '.')}", resolve, "warm"]
            recipe = replace(bare, files=files | locks, install="\n".join(steps), start=start)
            _install_from_seed(recipe, project)
            yield recipe

    def bare(self, project: Project) -> Recipe:
        names = sorted({crate.name for crate in crates(project) if re.fullmatch(r"[\w-]+", crate.name)})
        return Recipe(
            name="rust",
            install=f"{_USE_MIRROR} {made_with('rustc', '--version')}",
            evict=f"own='{'|'.join(names)}'\n{_EVICT}",
            env=_ENV,
            connect=registry.connect,
        )


def _install_from_seed(recipe: Recipe, project: Project) -> None:
    """Starts from what was last compiled for this product, since a new lock changes few of its crates."""
    note = project.cache / "seeds" / digest(str(project.repo.path))[:24]
    seeds = [project.cache / note.read_text() / "deps/target"] if note.exists() else []
    mounts = tuple(
        Mount(seed, "/run/escapes/seed") for seed in seeds if seed.is_dir() and not seed.is_symlink()
    )
    with suppress(EnvironmentFailed):  # It is remembered, and raised when the recipe is tried.
        layer = install(replace(recipe, install_mounts=mounts), project.cache)
        write_bytes(note, bytes(layer.folder.relative_to(project.cache.resolve())))


def _skeleton(project: Project) -> dict[str, bytes]:
    found = crates(project)
    roots = {path for crate in found for path in crate.roots()}
    for crate in found:
        start = posixpath.join(crate.folder, "")
        roots |= {path for path in project.files if _PROGRAM.fullmatch(path.removeprefix(start))}
    kept = project.read(*(crate.path(name) for crate in found for name in ("Cargo.toml", *_SETTINGS)))
    return dict.fromkeys(sorted(roots & project.files.keys()), b"fn main() {}\n") | kept


def _add_test_tools(project: Project) -> Iterator[str]:
    """A fix's tests may use a dev-dependency that an older tree does not list."""
    found = crates(project)
    shared = {
        name: spec for it in found for name, spec in it.table("workspace").get("dependencies", {}).items()
    }
    for crate in found:
        file = shlex.quote(crate.path("Cargo.toml"))
        for name, spec in crate.table("dev-dependencies").items():
            table = _as_table(spec)
            table = _as_table(shared.get(name, "*")) | table if table.pop("workspace", False) else table
            if "path" not in table and re.fullmatch(r"[\w-]+", name):
                listed = shlex.quote(rf"""(^\s*|[.{{,] *)["']?{name}["']?\s*[]=.]""")
                text = shlex.quote("\n" + tomli_w.dumps({"dev-dependencies": {name: table}}))
                yield f"[ ! -f {file} ] || grep -qE {listed} {file} || echo {text} >>{file}"


def _as_table(spec: object) -> dict[str, object]:
    return dict(spec) if isinstance(spec, dict) else {"version": spec}


def _start(folder: str) -> str:
    """Every commit gets this lock. Cargo judges by times, so the copy of what was compiled keeps them."""
    return f"""\
cd {shlex.quote(folder or ".")} 2>/dev/null || exit 0
printf '%s\\n' "${{PWD#/product}}"/{{target,Cargo.lock}} >>/product/.git/info/exclude
cp --remove-destination {_DEPS}/Cargo.lock Cargo.lock
[ -e target ] || cp -a --reflink=auto {_DEPS}/target target"""
