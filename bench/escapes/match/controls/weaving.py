"""Two versions of a file that hold the same lines in the same order, and differ in which are comments."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, String, is_token_subtype
from pygments.util import ClassNotFound
from rapidfuzz.distance import Levenshtein

_LINE = re.compile(r".*\n")


class _Style(NamedTuple):
    opening: str = ""
    prefix: str = ""
    closing: str = ""

    def comment(self, text: str) -> str:
        return self.opening + "".join(self.prefix + line for line in _LINE.findall(text)) + self.closing


# Each is tried until the file's lexer takes one for a comment. A block keeps its lines as they are.
_STYLES = (
    _Style(opening="/*\n", closing="*/\n"),
    *(_Style(prefix=f"{mark} ") for mark in ("//", "#", "--", ";", "%", "!", '"')),
    _Style(opening="<!--\n", closing="-->\n"),
    _Style(opening="(*\n", closing="*)\n"),
)


def interpreter(text: str) -> str | None:
    """The program that a script's first line names, less its version."""
    found = re.match(r"#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)", text)
    return found[1] if found else None


def weave(path: str, old: str, new: str) -> tuple[str, str] | None:
    """One text that acts as `old` and one that acts as `new`, unless the file can hold no comments."""
    if not (lexer := _lexer(path, new or old)):
        return None
    old, new = (text if text.endswith("\n") or not text else f"{text}\n" for text in (old, new))
    parts = list(_parts(lexer, old, new))
    wanted = _code(lexer, old), _code(lexer, new)
    changed = "".join(before + after for before, after in parts if before != after)
    for style in _STYLES:
        if any(mark and mark.strip() in changed for mark in (style.opening, style.closing)):
            continue
        acts_old = "".join(one if one == other else one + style.comment(other) for one, other in parts)
        acts_new = "".join(one if one == other else style.comment(one) + other for one, other in parts)
        if _code(lexer, acts_old) == wanted[0] and _code(lexer, acts_new) == wanted[1]:
            return acts_old, acts_new
    return None


def _lexer(path: str, text: str) -> Lexer | None:
    try:
        name = interpreter(text) if not PurePosixPath(path).suffix else None
        lexer = get_lexer_by_name(name.replace("node", "js")) if name else get_lexer_for_filename(path, text)
    except ClassNotFound:
        return None
    # This lexer takes comments, which few readers of JSON do.
    return None if "json" in lexer.aliases else lexer


def _parts(lexer: Lexer, old: str, new: str) -> Iterator[tuple[str, str]]:
    """Both texts, cut wherever they are in step and a comment could stand in each."""
    before, after = _LINE.findall(old), _LINE.findall(new)
    gaps_before, gaps_after = _gaps(lexer, old), _gaps(lexer, new)
    in_step = (
        (block.a + step, block.b + step)
        for block in Levenshtein.opcodes(before, after).as_matching_blocks()
        for step in range(block.size + 1)
    )
    inner = {(one, other) for one, other in in_step if one in gaps_before and other in gaps_after}
    for start, end in pairwise(sorted({(0, 0), *inner, (len(before), len(after))})):
        yield "".join(before[start[0] : end[0]]), "".join(after[start[1] : end[1]])


def _gaps(lexer: Lexer, text: str) -> set[int]:
    """The numbers of the lines that end outside any string, comment or continued line."""
    # Markup inside JavaScript looks like code to the lexer, but would show a comment as text.
    has_markup = re.search(r"</\w*>|/>", text) and {"js", "jsx", "ts", "tsx"} & set(lexer.aliases)
    lines, number, starts_line = _LINE.findall(text), 0, True
    gaps: set[int] = set()
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        first, number = number + 1, number + value.count("\n")
        if is_token_subtype(kind, String) and starts_line:
            gaps.discard(first - 1)  # it may be the body of a here-document
        starts_line = value.endswith("\n") if value else starts_line
        if not (is_token_subtype(kind, String) or kind is Comment.Multiline):
            gaps.update(range(first, number + 1) if value.isspace() else [number] * value.endswith("\n"))
    ends = {number: line.rstrip()[-1:] for number, line in enumerate(lines, 1) if number in gaps}
    return {number for number, end in ends.items() if (end in ("{", ";") if has_markup else end != "\\")}


def _code(lexer: Lexer, text: str) -> str:
    """What is left without comments and spacing."""
    return "".join(
        value if is_token_subtype(kind, String) else "".join(value.split())
        for _, kind, value in lexer.get_tokens_unprocessed(text)
        if not is_token_subtype(kind, Comment) or kind in (Comment.Preproc, Comment.PreprocFile)
    )
