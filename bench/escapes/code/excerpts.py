"""The symbols around a few lines, without parsing the rest of a long file."""

from bisect import bisect_right

from escapes.code.paths import language
from escapes.code.symbols import Symbol, symbols

_DEFINITION = (b"def ", b"class ", b"async def ", b"@")


def symbols_near(path: str, content: bytes, code: list[bytes], lines: list[int]) -> list[Symbol]:
    """`code` is the content's `code_lines`, in which no comment or string can pass for a definition."""
    if not lines:
        return []
    return symbols(path, _python_excerpt(content, code, lines) if language(path) == "Python" else content)


def _python_excerpt(content: bytes, code: list[bytes], lines: list[int]) -> bytes:
    """The outermost definitions that hold the lines, each in its place among blank lines."""
    starts, decorated = [0], False
    for index, text in enumerate(code):
        if text.startswith(_DEFINITION):
            if not decorated:
                starts.append(index)
            decorated = text.startswith(b"@")
    starts.append(len(code))
    whole, kept = content.split(b"\n"), [b""] * len(code)
    for part in {bisect_right(starts, line - 1, hi=len(starts) - 1) for line in lines}:
        kept[starts[part - 1] : starts[part]] = whole[starts[part - 1] : starts[part]]
    return b"\n".join(kept)
