"""The runners that need no `test` command from the user."""

from escapes.environments.runners.protocol import Finder

FINDERS: tuple[Finder, ...] = ()
