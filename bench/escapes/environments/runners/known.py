"""The runners that need no `test` command from the user."""

from escapes.environments.runners.go.runner import find_go
from escapes.environments.runners.node.finder import find_node
from escapes.environments.runners.protocol import Finder
from escapes.environments.runners.python.runner import find_python
from escapes.environments.runners.rust.finder import find_rust

FINDERS: tuple[Finder, ...] = (find_python, find_node, find_go, find_rust)
