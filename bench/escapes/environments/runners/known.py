"""The runners that need no `test` command from the user."""

from escapes.environments.runners.node.finder import find_node
from escapes.environments.runners.protocol import Finder
from escapes.environments.runners.python.runner import find_python

FINDERS: tuple[Finder, ...] = (find_python, find_node)
