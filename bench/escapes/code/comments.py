"""A file's lines without their comments. A scan and not a parse, since it runs on every changed file."""

import re
from functools import cache

from escapes.code.paths import language

_DOUBLE = rb'"(?:[^"\\\n]++|\\.)*+"'
_SINGLE = rb"'(?:[^'\\\n]++|\\.)*+'"
_CHARACTER = rb"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""' + rb"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
_BACKTICK = rb"`(?:[^`\\]++|\\.)*+`"
_SLASHES = rb"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_HASH = rb"\#[^\n]*+"

# For each family: its comments, its strings of many lines, and its strings of one.
_FAMILIES = {
    "Python, Cython": (_HASH, _TRIPLE, _DOUBLE + b"|" + _SINGLE),
    "Ruby, Shell, Perl, R, Elixir, Julia": (rb"(?<!\S)\#(?!\{)[^\n]*+", _TRIPLE, _DOUBLE + b"|" + _SINGLE),
    "C, C++, C#, Java, Kotlin, Scala, Swift, Objective-C, Zig": (
        _SLASHES,
        _TRIPLE,
        _DOUBLE + b"|" + _CHARACTER,
    ),
    "JavaScript, TypeScript, PHP, Dart, Groovy": (_SLASHES, _BACKTICK, _DOUBLE + b"|" + _SINGLE),
    "Go": (_SLASHES, rb"`[^`]*+`", _DOUBLE + b"|" + _CHARACTER),
    "Rust": (_SLASHES, rb'(?<=r)(?P<fence>\#*)".*?"(?P=fence)|"(?:[^"\\]++|\\.)*+"', _CHARACTER),
    "Lua, SQL": (rb"--\[\[.*?\]\]|--[^\n]*+", rb"(?!)", _DOUBLE + b"|" + _SINGLE),
}
# Tools obey these, so they are code: `#!/bin/sh`, `//go:build`, `# name: option=value`.
_DIRECTIVE = re.compile(rb"#!|//(@|[a-z]+:[a-z])|# ?[a-z]+: ?\w+ ?=")
_LINE_END = re.compile(rb"[ \t\r]*(?:\n|\Z)")
_QUOTED = b'\n"'


def code_lines(path: str, content: bytes) -> list[bytes]:
    """One item a line, with comments and docstrings removed.

    A line that starts inside a string gets a quote in front, so it never passes for a blank or a statement.
    """
    scanner = _scanner(language(path))
    if not scanner:
        return content.split(b"\n")
    pieces = []
    for code, comment, string, end in (
        (found["code"], found["comment"], found["string"], found.end()) for found in scanner.finditer(content)
    ):
        if comment:
            pieces += [code, comment if _DIRECTIVE.match(comment) else b"\n" * comment.count(b"\n")]
        elif string and _opens_block(pieces, code) and _LINE_END.match(content, end):
            pieces += [code.rstrip(b"rRuU"), b"\n" * string.count(b"\n")]
        else:
            pieces += [code, (string or b"").replace(b"\n", _QUOTED)]
    return b"".join(pieces).split(b"\n")


def _opens_block(pieces: list[bytes], code: bytes) -> bool:
    """Whether a string that follows this code is a docstring: the first thing in a file or in a block."""
    before, newline, indent = code.rpartition(b"\n")
    if indent.strip(b" \trRuU") or (pieces and not newline):
        return False
    previous = before.rstrip() or next((piece.rstrip() for piece in reversed(pieces) if piece.strip()), b":")
    return previous.endswith(b":")


@cache
def _scanner(name: str | None) -> re.Pattern[bytes] | None:
    """Matches a stretch of code and the comment or long string that ends it."""
    for names, (comment, long, short) in _FAMILIES.items():
        if name in names.split(", "):
            unnamed = long.replace(b"fence", b"ahead")
            code = rb"(?:[^\"'`#/\\-]++|\\.|(?!%b|%b)(?:%b|.))*+" % (comment, unnamed, short)
            return re.compile(
                rb"(?P<code>%b)(?:(?P<comment>%b)|(?P<string>%b)|\Z)" % (code, comment, long), re.S
            )
    return None
