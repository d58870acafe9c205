"""Looks for held-out products in the files that a bug finder is developed with."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from escapes.errors import InputError
from escapes.sets.names_in_text import Names
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.seal import load_set

_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}


@dataclass(frozen=True)
class Mention:
    path: Path
    line: int | None
    """None where it is the path that names the product."""
    product: str

    def __str__(self) -> str:
        if self.line is None:
            return f"{self.path}: its path names {self.product}"
        return f"{self.path}:{self.line}: names {self.product}"


def held_out(workspace: Workspace) -> list[str]:
    if workspace.frozen_set.exists():
        return [product.repo for product in load_set(workspace).summary.products]
    return [product.repo for product in workspace.products()]


def mentions(workspace: Workspace, products: list[str], paths: Iterable[Path]) -> Iterator[Mention]:
    """A file that can't be read is an error, since passing over it would clear it."""
    names = Names(products)
    # These must name the products, so they are searched only when asked for by name.
    seen = {(workspace.root / CONFIG_FILE).resolve(), workspace.sealed.resolve()}
    for path in paths:
        yield from _search(path, names, seen)


def _search(path: Path, names: Names, seen: set[Path]) -> Iterator[Mention]:
    seen.add(path.resolve())
    # Only the last two parts, and only if the name ends here: a folder is reported once, not once a file.
    in_folder = set(names.found_in(os.fsencode(path.parent.name)))
    for product in names.found_in(os.fsencode(f"{path.parent.name}/{path.name}")):
        if product not in in_folder:
            yield Mention(path, None, product)
    try:
        if path.is_dir():
            for child in sorted(path.iterdir()):
                searchable = child.name != ".git" and (child.is_dir() or child.is_file())
                if searchable and child.resolve() not in seen:
                    yield from _search(child, names, seen)
        else:
            with _OPENERS[path.suffix](path) if path.suffix in _OPENERS else path.open("rb") as lines:
                for number, line in enumerate(lines, start=1):
                    yield from (Mention(path, number, product) for product in names.found_in(line))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Can't search {path}: {error}. Make it readable, or leave it out") from None
