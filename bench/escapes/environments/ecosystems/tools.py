"""Asking this machine's toolchains about themselves."""

import functools
import subprocess


def answer(*command: str) -> str:
    """Empty if there is no such program: the installation then fails, and its log says why."""
    try:
        # From the root, so that no project's settings choose another version.
        return subprocess.run(command, cwd="/", capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""


@functools.cache
def made_with(*command: str) -> str:
    """A comment for a recipe's commands, so that a new version of the toolchain gets a new installation."""
    return f"# {' '.join(answer(*command).split())}"
