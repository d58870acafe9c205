"""Where a commit's manifests are."""

import posixpath
from collections.abc import Iterable

from escapes.code.paths import role
from escapes.environments.project import Project


def folders_with(project: Project, name: str) -> list[str]:
    """Outermost first. The root is the empty string."""
    folders = (posixpath.dirname(path) for path in project.files if posixpath.basename(path) == name)
    return sorted(folders, key=lambda folder: (len(folder), folder))


def within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def around(path: str, folders: Iterable[str]) -> list[str]:
    """Those that hold the path, nearest first."""
    return sorted((folder for folder in folders if within(path, folder)), key=len, reverse=True)


def main_folder(project: Project, name: str, suffixes: tuple[str, ...]) -> str | None:
    """The outermost folder with such a manifest; of several, the one with the most source."""
    sources = [path for path in project.files if path.endswith(suffixes) and role(path) == "source"]
    sizes = {folder: sum(within(path, folder) for path in sources) for folder in folders_with(project, name)}
    return max(
        (folder for folder in sizes if sizes[folder] or not folder), key=sizes.__getitem__, default=None
    )
