"""The ecosystems that need no recipe from the user."""

from escapes.environments.ecosystems.node.ecosystem import Node
from escapes.environments.ecosystems.protocol import Ecosystem
from escapes.environments.ecosystems.python.ecosystem import Python

ECOSYSTEMS: tuple[Ecosystem, ...] = (Python(), Node())
