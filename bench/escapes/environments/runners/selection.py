"""Which test modules to run for the test files that a fix changed, some of which are data or helpers."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from escapes.code.paths import role
from escapes.environments.project import Project

_MOST_READERS = 8


def selections(
    project: Project, tests: Sequence[str], is_module: Callable[[str], bool]
) -> Iterator[tuple[str, ...]]:
    """The modules that it changed; then those that seem to read the other files."""
    if changed := tuple(filter(is_module, tests)):
        yield changed
    if others := [path for path in tests if not is_module(path)]:
        modules = [path for path in project.files if is_module(path) and role(path) == "test"]
        texts = project.read(*(path for path in modules if path not in changed))
        if readers := {reader for path in others for reader in _readers(PurePosixPath(path), texts)}:
            yield tuple(sorted(readers)[:_MOST_READERS])


def _readers(path: PurePosixPath, texts: dict[str, bytes]) -> list[str]:
    """Those that name the file, or else the nearest folder above it; or else its neighbours."""
    for name in (path.name, path.stem, *reversed(path.parts[1:-1])):
        word = re.compile(rb"(?<![\w-])%s(?![\w-])" % re.escape(name.encode(errors="replace")))
        if 0 < len(found := [module for module, text in texts.items() if word.search(text)]) <= _MOST_READERS:
            return found
    for folder in path.parents:
        if found := [module for module in texts if PurePosixPath(module).is_relative_to(folder)]:
            return found
    return []
