"""The ecosystems that need no recipe from the user."""

from escapes.environments.ecosystems.protocol import Ecosystem

ECOSYSTEMS: tuple[Ecosystem, ...] = ()
