"""An issue as a user names it on the command line."""

import re

from escapes.errors import InputError
from escapes.records.names import product_name

_ISSUE = re.compile(r"(?P<repo>[^#]+?)(?:#|/issues/)(?P<number>[0-9]{1,9})(?:[/?#].*)?", re.IGNORECASE)


def issue_name(text: str) -> tuple[str, int]:
    """The product and the number, from `owner/name#N` or the issue's URL."""
    if found := _ISSUE.fullmatch(text.strip()):
        try:
            return product_name(found["repo"]), int(found["number"])
        except ValueError:
            pass
    raise InputError(f"{text!r} is not an issue: write owner/name#N, or its URL")
