"""A state of the product on which a reproduction can be run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from escapes.records.base import digest

HIDDEN = "/run/hidden"


@dataclass(frozen=True)
class Tree:
    commit: str
    dependencies_of: str
    """The commit whose environment it runs in."""
    python: str | None = None
    changes: Mapping[str, bytes] = field(default_factory=dict)
    """Files written over the commit's own, before it is built."""
    damage: Mapping[str, bytes] = field(default_factory=dict)
    """Files that would not build. They are written afterwards, and what was built is disabled."""
    hidden: Mapping[str, bytes] = field(default_factory=dict)
    """Files outside the checkout, under `HIDDEN`."""

    @cached_property
    def key(self) -> str:
        """Of its content, which leaves out the environment."""
        groups = (self.changes, self.damage, self.hidden)
        files = [[(path, digest(group[path])) for path in sorted(group)] for group in groups]
        return digest(repr([self.commit, files]))
