"""The names that projects give to branches that outlive any one change."""

import re

_STABLE = r"(?:releases?|rel|stable|maint|maintenance|support|lts|branch|series)"
_VERSION = r"v?\d+(?:[._-](?:\d+|x))*"
_LONG_LIVED = re.compile(
    rf"{_STABLE}(?:[/_-]?{_VERSION})?|{_VERSION}(?:[/_-]{_STABLE})?|main|master|trunk|dev|develop|next",
    re.IGNORECASE,
)


def is_long_lived(branch: str) -> bool:
    # A bare number is an issue's, not a version.
    return bool(_LONG_LIVED.fullmatch(branch)) and not branch.isdecimal()
