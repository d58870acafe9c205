"""Putting a site in a folder that may hold an older one, and other things such as `.git`."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from escapes.errors import InputError
from escapes.workspace.files import write_bytes
from escapes.workspace.locks import locked

_WRITTEN = ".escapes-report"


def replace_site(folder: Path, files: Iterable[tuple[str, bytes]]) -> Path:
    """Only files that an earlier report wrote are replaced or removed. Returns the first page."""
    listing = folder / _WRITTEN
    folder.mkdir(parents=True, exist_ok=True)
    with _sole_use(folder) as draft:
        names = []
        for name, content in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
            names.append(name)
        earlier = set(listing.read_text().splitlines()) if listing.exists() else set()
        if taken := [name for name in names if name not in earlier and (folder / name).exists()]:
            raise InputError(f"{folder / taken[0]} is not from a report: name an empty folder")
        _list(listing, earlier | set(names))
        for name in names:
            (folder / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(folder / name)
        for name in earlier - set(names):
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        _list(listing, names)
    return folder / "index.html"


@contextmanager
def _sole_use(folder: Path) -> Iterator[Path]:
    """Yields an empty draft. One that a killed command left is cleared first."""
    draft = folder / f"{_WRITTEN}.draft"
    with locked(folder / _WRITTEN.lstrip(".")):
        shutil.rmtree(draft, ignore_errors=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _list(listing: Path, names: Iterable[str]) -> None:
    write_bytes(listing, "".join(f"{name}\n" for name in sorted(names)).encode())
