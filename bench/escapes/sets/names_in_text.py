"""Finds products' names in any bytes, however a data set, a URL or a log spells them."""

import re
from collections.abc import Iterable, Iterator

# As in a path, in escaped JSON, in a query string, and in SWE-bench's ids and its images' names.
_SLASH = rb"/|\\/|%2f"
_JOINER = rb"__|_1776_"
# After a joiner, the ending of an id or of a file's name doesn't make a name a longer one.
_ID_ENDING = rb"(?:-\d+|\.(?:jsonl?|[ct]sv|txt|md|log|patch|diff|ya?ml|tar|zip|[0-9a-f]{7,}))*"
_END = rb"(?:\.git)?(?![-_.]?[a-z0-9])"
_LONGER_OWNER = re.compile(rb"[a-z0-9][-_]?\Z")
_ESCAPE = re.compile(rb"(?:\\[nrt]|\\u[0-9a-f]{4}|%[0-9a-f]{2})\Z")


class Names:
    def __init__(self, products: Iterable[str]) -> None:
        self._patterns = {product: _pattern(product) for product in products}
        self._owners = re.compile(b"|".join(_parts(product)[0] for product in self._patterns))

    def found_in(self, line: bytes) -> Iterator[str]:
        # Without its zero bytes, ASCII that was saved as UTF-16 is ASCII again.
        line = line.lower().replace(b"\0", b"")
        if self._owners.search(line):
            for product, pattern in self._patterns.items():
                if any(_starts_a_name(line, found.start()) for found in pattern.finditer(line)):
                    yield product


def _parts(product: str) -> list[bytes]:
    return [re.escape(part.encode()) for part in product.split("/")]


def _pattern(product: str) -> re.Pattern[bytes]:
    owner, name = _parts(product)
    return re.compile(b"%s(?:(?:%s)%s|(?:%s)%s%s)%s" % (owner, _SLASH, name, _JOINER, name, _ID_ENDING, _END))


def _starts_a_name(line: bytes, start: int) -> bool:
    before = line[max(0, start - 6) : start]
    return not _LONGER_OWNER.search(before) or bool(_ESCAPE.search(before))
