"""Paths as tools write them, made relative to the product."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from urllib.parse import unquote

_FILE_SCHEME = re.compile(r"^file:(?://[^/]*(?<!:))?", re.IGNORECASE)
_DRIVE = re.compile(r"^/?([A-Za-z]):/")
_LONGEST = 4096


def relative_paths(written: Iterable[str], files: Set[str], known_roots: Iterable[str]) -> dict[str, str]:
    """Each written path as the product's `files` spell it. One outside the product stays absolute.

    A scan made elsewhere names a checkout that we have never seen. It is taken to be the one folder under
    which most of the paths are the product's files, so that a library's `utils.py` is not taken for ours.
    """
    # URIs should be percent-encoded, but some analysers write a file's name as it is.
    spellings = {path: (_tidy(unquote(path)), _tidy(path)) for path in written}
    votes = Counter(
        root
        for both in spellings.values()
        for root in {root for each in both for root in _roots(each, files)}
    )
    known = [_tidy(unquote(root)).rstrip("/") + "/" for root in known_roots]
    root = max([*known, *sorted(votes)], key=lambda each: (votes[each], each in known, -len(each)))
    relative = {}
    for path, both in spellings.items():
        choices = [each.removeprefix(root) for each in both]
        relative[path] = next((each for each in choices if each in files), choices[0])
    return relative


def _tidy(path: str) -> str:
    path = _FILE_SCHEME.sub("", path.strip().replace("\\", "/"))
    return posixpath.normpath(_DRIVE.sub(lambda drive: f"/{drive[1].upper()}:/", path.replace("//", "/")))


def _roots(path: str, files: Set[str]) -> Iterator[str]:
    """The folders under which `path` would be a file of the product."""
    if path.startswith(("/", "../")) and len(path) <= _LONGEST:
        yield from (path[: slash.end()] for slash in re.finditer("/", path) if path[slash.end() :] in files)
