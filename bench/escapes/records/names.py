"""Names that users type and that become folder names."""

import re
from typing import Annotated

from pydantic import AfterValidator

_NAME = re.compile(r"\w[\w.+@-]{0,99}")
_REPO = re.compile(
    r"(?:(?:\w+://)?(?:[^@/]+@)?[\w-]+(?:\.[\w-]+)+(?::\d+)?[:/])?"
    r"(?P<repo>\w[\w-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)


def product_name(text: str) -> str:
    """`owner/name` in lower case, from that or from the repository's URL. GitHub ignores case."""
    if found := _REPO.fullmatch(text.strip().lower()):
        return found["repo"]
    raise ValueError(f"{text!r} is not a repository: write owner/name, or its URL")


def plain_name(text: str) -> str:
    """The name of a set, a label or an arm."""
    if _NAME.fullmatch(text):
        return text
    raise ValueError(
        f"{text!r} is not a usable name: use up to 100 letters, digits and _ . + @ -, "
        "starting with a letter or a digit"
    )


ProductName = Annotated[str, AfterValidator(product_name)]
PlainName = Annotated[str, AfterValidator(plain_name)]
