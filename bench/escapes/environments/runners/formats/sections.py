"""Output that is divided by headings."""

import re
from collections.abc import Iterator
from itertools import pairwise


def sections(heading: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each heading, with the text from there to the next one."""
    for this, following in pairwise([*heading.finditer(text), None]):
        if this:
            yield this, text[this.end() : following.start() if following else None]
