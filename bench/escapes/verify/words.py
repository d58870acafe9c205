"""The user's own words: a report less its template's boilerplate."""

import re
from collections.abc import Iterator

from escapes.records.tracker import Issue
from escapes.verify.templates import Templates

# Code comes first, so that a comment inside it is kept. What is never closed runs to the end.
_CODE = re.compile(r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t]*(?P=fence)|\Z)", re.M | re.S)
_PIECE = re.compile(rf"(?P<code>{_CODE.pattern})|(?P<span>`[^`\n]+`)|<!--.*?(?:-->|\Z)", re.M | re.S)
_HEADING = re.compile(r"#{1,6}\s.*")
_BOLD = re.compile(r"\*\*[^*]+\*\*:?")
_UNANSWERED = re.compile(r"_No response_|[-*] \[ \].*")


def user_words(issue: Issue, templates: Templates) -> str:
    """A heading stays only above an answer, which it explains; the first answer needs none."""

    def is_given(line: str) -> bool:
        return templates.holds(line, issue.created_at)

    kept: list[str] = []
    heading = None
    for block in _blocks(issue.body):
        text = block.strip()
        if not text:
            if kept and kept[-1]:
                kept.append("")
        elif _HEADING.fullmatch(text) or (_BOLD.fullmatch(text) and is_given(text)):
            heading = text
        elif not (_UNANSWERED.fullmatch(text) or all(map(is_given, _lines(block)))):
            kept += [heading, block.rstrip()] if heading and kept else [block.rstrip()]
            heading = None
    return "\n".join([issue.title.strip(), "", *kept]).strip()


def prose(words: str) -> str:
    """Without code and logs, whose words are not the reporter's claims."""
    return _PIECE.sub(" ", words)


def any_word(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


def _blocks(body: str) -> Iterator[str]:
    """Whole code blocks and single lines of text, without HTML comments."""
    text = _PIECE.sub(lambda piece: piece["code"] or piece["span"] or "", body.replace("\r\n", "\n"))
    start = 0
    for code in _CODE.finditer(text):
        yield from text[start : code.start()].splitlines()
        yield code[0]
        start = code.end() + (text[code.end() : code.end() + 1] == "\n")
    yield from text[start:].splitlines()


def _lines(block: str) -> list[str]:
    """Without a code block's fences."""
    if _CODE.match(block):
        return [line for line in block.splitlines()[1:] if line.strip(" \t`~")]
    return [block]
