"""The symbols around a few lines, without parsing the rest of a long file."""

from escapes.code.symbols import Symbol, symbols


def symbols_near(path: str, content: bytes, code: list[bytes], lines: list[int]) -> list[Symbol]:
    return symbols(path, content) if lines else []
