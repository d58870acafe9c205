"""Where a tree's modules are imported from, and whether they run without being compiled."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from escapes.environments.ecosystems.python.inside.source import canonical

NOT_PRODUCT = frozenset(
    (
        "test",
        "tests",
        "testing",
        "doc",
        "docs",
        "example",
        "examples",
        "demos",
        "tools",
        "scripts",
        "benchmarks",
    )
)
_STRING = re.compile(r"('''|\"\"\").*?\1", re.DOTALL)
_INSISTENT_TRY = re.compile(
    r"^try:\n((?:[ \t].*\n|\n)+)except.*\n(?:[ \t].*\n|\n)*?[ \t]+raise\b", re.MULTILINE
)
_IMPORT = re.compile(r"^(?:from (\.*)([\w.]*) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def guessed_roots(folder: Path, name: str) -> list[Path]:
    """The folder that holds the package of the project's name, and the conventional ones."""
    roots = [folder / "src"] if any(folder.glob("src/**/*.py")) else []
    roots = [root for root in roots if not (root / "__init__.py").exists()]
    for depth in ("*", "*/*", "*/*/*"):
        for package in (path.parent for path in sorted(folder.glob(f"{depth}/__init__.py"))):
            if canonical(package.name) == canonical(name) and not _is_aside(package.relative_to(folder)):
                return list(dict.fromkeys([package.parent, *roots]))
    return roots or [folder]


def wheel_roots(folder: Path, wheel: Path) -> dict[str, Path]:
    """For each top-level name in an unpacked wheel, the folder of the tree that its files came from."""
    shipped = {path.relative_to(wheel) for path in wheel.rglob("*.py")}
    votes: Counter[tuple[str, Path]] = Counter()
    for path in sorted(folder.rglob("*.py")):
        parts = path.relative_to(folder).parts
        for depth in range(min(len(parts), 4)):
            if Path(*parts[depth:]) in shipped:
                votes[parts[depth], folder.joinpath(*parts[:depth])] += 1
    ranked = sorted(votes, key=lambda vote: (votes[vote], -len(vote[1].parts)))
    return dict(ranked)


def packages_in(roots: list[Path]) -> list[Path]:
    packages = [path.parent for root in roots for path in sorted(root.glob("*/__init__.py"))]
    return [package for package in packages if package.name.lower() not in NOT_PRODUCT]


def needs_compiling(roots: list[Path]) -> bool:
    """True if there is no package, or one imports, with no fallback, a module of its own that isn't there."""
    packages = packages_in(roots)
    files = [(package, file) for package in packages for file in package.rglob("*.py")]
    return not packages or any(
        any(_missing(package, file)) for package, file in files if not _is_aside(file.relative_to(package))
    )


def _missing(package: Path, file: Path) -> Iterator[Path]:
    text = _STRING.sub("", file.read_text(errors="replace"))
    text += "\n" + "\n".join(
        line.strip() for block in _INSISTENT_TRY.findall(text) for line in block.split("\n")
    )
    for dots, module, names, plain in _IMPORT.findall(text):
        parts = (module or plain).split(".")
        if not dots and parts[0] != package.name:
            # A compiled module may also sit beside the package.
            if canonical(parts[0]).strip("-") == canonical(package.name) and not _exists(
                package.parent / parts[0]
            ):
                yield package.parent / parts[0]
            continue
        target = (file.parents[len(dots) - 1] if dots else package.parent).joinpath(*parts)
        if not _exists(target):
            # A module that is a file can serve up submodules of its own making.
            if not any(parent.with_name(f"{parent.name}.py").exists() for parent in target.parents[:-1]):
                yield target
        elif (init := target / "__init__.py").exists():
            own = re.sub(
                r"from (\.|[\w.]*\b" + target.name + r") import .*", "", init.read_text(errors="replace")
            )
            for name in re.findall(r"(?:^|[(,])\s*(\w+)", re.sub(r"#.*", "", names)):
                if not _exists(target / name) and not re.search(rf"\b{name}\b|import \*|__getattr__", own):
                    yield target / name


def _exists(module: Path) -> bool:
    return module.is_dir() or module.with_name(f"{module.name}.py").exists()


def _is_aside(path: Path) -> bool:
    return any(part.lower() in NOT_PRODUCT for part in path.parts)
