"""What the core asks of an ecosystem."""

from collections.abc import Iterator
from typing import Protocol

from escapes.environments.project import Project
from escapes.environments.recipe import Recipe


class Ecosystem(Protocol):
    @property
    def suffixes(self) -> tuple[str, ...]:
        """Of its source files. The ecosystem with the most files must install; lesser ones may fail."""

    def recipes(self, project: Project) -> Iterator[Recipe]:
        """Best first: the first that installs is used. None, if the commit has nothing to install."""

    def bare(self, project: Project) -> Recipe:
        """No dependencies, but a place for them and a way to the registries, for a `setup` command to use."""
