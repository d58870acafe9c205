"""The root of the exception tree. A message names the cause and the remedy, and is shown as it is."""


class EscapesError(Exception):
    """Something that we can explain to the user, so it needs no traceback."""

    exit_code = 1


class InputError(EscapesError):
    """Bad usage or bad input."""

    exit_code = 2


class EmptySet(InputError):
    """No product has enough entries."""


class SealBroken(EscapesError):
    """A frozen set is no longer what was frozen."""


class MissingTool(EscapesError):
    """This machine lacks a program that the work needs."""
