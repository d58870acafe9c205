"""How one ecosystem's part of an environment is made. Every command runs in the sandbox, in the checkout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from escapes.environments.registries import Registries
from escapes.records.base import digest
from escapes.sandbox.sandbox import Mount
from escapes.sandbox.toolchains import Toolchains

DEPENDENCIES = "/deps"
"""`/deps/NAME` is writable while a recipe installs, and read-only ever after."""
BUILT = "/built"
"""Writable while a commit is built, and read-only in that commit's sandboxes."""


@dataclass(frozen=True)
class Recipe:
    name: str
    """The ecosystem's."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """All that `install` finds in the checkout. It never sees the commit, so commits can share its result."""
    install: str = ""
    """Runs once, with the registries. It must name the date, if the result depends on one."""
    is_offline: bool = False
    """`install` fetches nothing, so no registry is even looked up."""
    evict: str = ""
    """Removes released copies of the product, after `install` and after a reproduction's `setup`."""
    kept: tuple[str, ...] = ()
    """Folders that `install` makes in the checkout, which are mounted read-only in every copy."""
    build: str = ""
    """Runs once for each commit, offline. What it adds to the checkout or changes there is in every copy."""
    writable: tuple[str, ...] = ()
    """Paths at which each sandbox gets an empty folder on disk. One inside a read-only folder must exist."""
    start: str = ""
    """Runs in each new sandbox, and before `build`: to fill a writable folder, say."""
    env: Mapping[str, str] = field(default_factory=dict)
    """For all commands. The recipes' values of `PATH` are joined."""
    mounts: tuple[Mount, ...] = ()
    toolchains: tuple[Toolchains, ...] = ()
    connect: Callable[[Registries], Mapping[str, str]] = lambda _: {}
    """Opens the way to its registries, and returns more variables for while it installs."""
    install_mounts: tuple[Mount, ...] = ()
    """Present only while installing."""

    @property
    def key(self) -> str:
        """Recipes with the same key share one installation."""
        files = {path: digest(content) for path, content in self.files.items()}
        tools = [str(path) for toolchain in self.toolchains for path in toolchain.shown]
        return digest([self.name, {**files}, self.install, self.evict, [*self.kept], {**self.env}, [*tools]])
