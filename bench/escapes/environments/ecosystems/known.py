"""The ecosystems that need no recipe from the user."""

from escapes.environments.ecosystems.go.ecosystem import Go
from escapes.environments.ecosystems.node.ecosystem import Node
from escapes.environments.ecosystems.protocol import Ecosystem
from escapes.environments.ecosystems.python.ecosystem import Python
from escapes.environments.ecosystems.rust.ecosystem import Rust

ECOSYSTEMS: tuple[Ecosystem, ...] = (Python(), Node(), Go(), Rust())
