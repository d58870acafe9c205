"""Stands in for `pip` while installing, since uv can keep to a date and pip of that date can't."""

import os
import sys

_MEANINGLESS = ("--user", "--disable-pip-version-check", "--no-input", "--yes", "-y")

if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)
    os.execvp("uv", ["uv", "pip", *(word for word in sys.argv[1:] if word not in _MEANINGLESS)])
