"""Finding a dump's files, and reading them one object at a time."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from escapes.errors import InputError

LARGEST_OBJECT = 64 * 2**20
"""Bytes in a line of JSON Lines, or in a JSON file, once unzipped."""
LARGEST_DUMP = 8 * 2**30
"""Bytes in all of a product's files as saved, and in any one of them once unzipped."""
_SUFFIX = r"\.(?:json|jsonl|ndjson)(?:\.gz)?"
_LISTS = re.compile(rf"(?:issues|pulls){_SUFFIX}", re.IGNORECASE)
_ITEM = re.compile(rf"\d+{_SUFFIX}", re.IGNORECASE)
_LINES = re.compile(r"\.(?:jsonl|ndjson)(?:\.gz)?$", re.IGNORECASE)


def dump_files(path: Path, product: str) -> list[Path]:
    """`path` is one file, a repository's folder, or the top of a python-github-backup of many."""
    files = _find(path, product)
    _check_size(path, sum(file.stat().st_size for file in files if file.exists()))
    return files


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_DUMP:
        raise InputError(
            f"{path} is over {LARGEST_DUMP // 2**30} GiB: dump only the issues since the snapshot"
        )


def _find(path: Path, product: str) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist: correct `tracker` for {product}")
    try:
        folder = path
        for name in ("repositories", product.split("/")[1]):
            if files := _files_in(folder):
                return files
            folder = next((child for child in _folders(folder) if child.name.lower() == name), folder)
        if files := _files_in(folder):
            return files
    except OSError as error:
        raise InputError(f"Can't read {error.filename}: {error.strerror}") from None
    raise InputError(
        f"{path} holds no dump of {product}: name a folder with issues/N.json and pulls/N.json, "
        "or with issues.jsonl and pulls.jsonl"
    )


def _folders(folder: Path) -> list[Path]:
    return [child for child in folder.iterdir() if child.is_dir()]


def _files_in(folder: Path) -> list[Path]:
    files = [child for child in folder.iterdir() if _LISTS.fullmatch(child.name)]
    for child in _folders(folder):
        if child.name.lower() in ("issues", "pulls"):
            files += [file for file in child.iterdir() if _ITEM.fullmatch(file.name)]
    return sorted(files)


def objects(path: Path) -> Iterator[tuple[str, Any]]:
    """Each JSON object with its place. An array, such as a page of the REST API, gives its items."""
    size = 0
    for place, content in _documents(path):
        _check_size(path, size := size + len(content))
        if len(content) > LARGEST_OBJECT:
            raise InputError(
                f"{place} is over {LARGEST_OBJECT // 2**20} MiB: save one issue a line, in a .jsonl file"
            )
        try:
            text = content.decode("utf-8-sig")
            value = json.loads(text) if text.strip() or not _LINES.search(path.name) else []
        except UnicodeDecodeError:
            raise InputError(f"{place} is not UTF-8: save it as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{place} is not valid JSON ({error}): a .jsonl file holds one object a line, "
                "and a .json file one object or array. If it was cut short, dump it again"
            ) from None
        if isinstance(value, list):
            yield from ((f"{place}, item {index}", item) for index, item in enumerate(value, start=1))
        else:
            yield place, value


def _documents(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            if _LINES.search(path.name):
                lines = iter(lambda: file.readline(LARGEST_OBJECT + 1), b"")
                yield from ((f"{path}, line {number}", line) for number, line in enumerate(lines, start=1))
            else:
                yield str(path), file.read(LARGEST_OBJECT + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path} ({error}): check that the file is whole") from None
