"""Which APIs a bump's notes call removed. Read from the notes, so that no claim escapes the check."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

# A code span stands in the text as its number between these, so that its dots end no sentence.
_SPAN = r"\x02(\d+)\x03"
_LIST = rf"(?:{_SPAN}(?:[\s,/]|\band\b|\bor\b)*)+"
_GONE = re.compile(
    r"\b(?:removed?|removes|dropped|deleted|gone|no longer (?:exists?|available|exported))\b", re.I
)
_NOT_YET = re.compile(r"(?:\bnot|n't|\bnever|\bbe|\bto|\bwill)\s+(?:(?:yet|been)\s+)*$", re.I)
_REMOVALS = re.compile(r"\bremov(?:ed|als?)\b", re.I)


def called_removed(notes: str) -> list[str]:
    """Code spans that a sentence says are removed, or that open an item under a heading that says so."""
    claims: list[str] = []
    headings: dict[int, str] = {}
    tokens = MarkdownIt().enable("table").parse(notes)
    for position, token in enumerate(tokens):
        if token.type != "inline":
            continue
        opener = tokens[position - 1]
        text, spans = _with_placeholders(token)
        if opener.type == "heading_open":
            level = int(opener.tag[1])
            headings = {above: words for above, words in headings.items() if above < level} | {level: text}
        numbers = list(_in_sentences(text))
        is_later_cell = opener.type == "td_open" and tokens[position - 2].type != "tr_open"
        if not is_later_cell and any(map(_announces_removals, headings.values())):
            numbers += _opening(text)
        claims += [spans[int(number)] for number in numbers]
    return list(dict.fromkeys(claims))


def _with_placeholders(inline: Token) -> tuple[str, list[str]]:
    text, spans = "", []
    for child in inline.children or []:
        if child.type == "code_inline":
            text += f"\x02{len(spans)}\x03"
            spans.append(child.content)
        else:
            text += " " if child.type.endswith("break") else re.sub("[\x02\x03]", "", child.content)
    return text, spans


def _in_sentences(text: str) -> Iterator[str]:
    for clause in re.split(r"[.;](?:\s|$)", text):
        verb = _GONE.search(clause)
        if verb and not _NOT_YET.search(before := clause[: verb.start()]):
            yield from re.findall(_SPAN, before) or _opening(clause[verb.end() :])


def _announces_removals(heading: str) -> bool:
    word = _REMOVALS.search(heading)
    return bool(word and not _NOT_YET.search(heading[: word.start()]))


def _opening(text: str) -> list[str]:
    """The first code span, and those that are listed with it."""
    found = re.search(_LIST, text)
    return re.findall(_SPAN, found[0]) if found else []
