"""Tests that live inside a source file, as Rust's do."""

import re

from ast_grep_py import SgRoot

from escapes.code.paths import language

_TEST_ATTRIBUTE = r"#\[\s*((\w+::)*(rs)?test\b|cfg\(\s*(all\(\s*)?test\b)"


def inline_test_lines(path: str, content: bytes) -> set[int]:
    if language(path) != "Rust":
        return set()
    text = content.decode(errors="replace")
    if not re.search(_TEST_ATTRIBUTE, text):
        return set()
    lines: set[int] = set()
    for attribute in SgRoot(text, "rust").root().find_all(kind="attribute_item", regex=f"^{_TEST_ATTRIBUTE}"):
        item = attribute
        while item.kind().endswith(("attribute_item", "comment")) and (following := item.next()):
            item = following
        lines.update(range(attribute.range().start.line + 1, item.range().end.line + 2))
    return lines
