"""Which APIs a bump's notes call removed. Read from the notes, so that no claim escapes the check."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

# A code span stands in the text as its number between these, so that its dots end no sentence.
_SPAN = r"\x02(\d+)\x03"
_LIST = rf"(?:{_SPAN}(?:[\s,/]|\band\b|\bor\b)*)+"
_GONE = re.compile(
    r"^\s*(?:remove|drop|delete)\b|\b(?:removed|removals?|dropped|deleted|gone)\b"
    r"|\bno longer (?:exists?|available|exported)\b",
    re.IGNORECASE,
)
_NOT_YET = re.compile(r"(?:\bnot|n't|\bnever|\bbe|\bfor)\s+(?:(?:yet|been)\s+)*$", re.IGNORECASE)


def called_removed(notes: str) -> list[str]:
    """Code spans that a sentence says are removed, or that open an item under words that say so."""
    claims: list[str] = []
    headings: dict[int, bool] = {}
    lead_in = False
    for block in SyntaxTreeNode(MarkdownIt().enable("table").parse(notes)).children:
        parts = [(node, *_with_placeholders(node.token)) for node in block.walk() if node.type == "inline"]
        words = " ".join(text for _, text, _ in parts)
        if block.type == "heading":
            level = int(block.tag[1])
            headings = {above: says for above, says in headings.items() if above < level}
            headings[level] = _announces(words)
        is_listing = any(headings.values()) or (lead_in and block.type.endswith(("list", "table")))
        for node, text, spans in parts:
            is_later_cell = node.parent and node.parent.type == "td" and node.parent.previous_sibling
            numbers = [*(_opening(text) if is_listing and not is_later_cell else []), *_in_sentences(text)]
            claims += [spans[int(number)] for number in numbers]
        lead_in = block.type == "paragraph" and _announces(re.split(r"\.\s", words)[-1])
    return list(dict.fromkeys(claims))


def _with_placeholders(inline: Token | None) -> tuple[str, list[str]]:
    text = ""
    spans: list[str] = []
    for child in (inline and inline.children) or []:
        if child.type == "code_inline":
            text += f"\x02{len(spans)}\x03"
            spans.append(child.content)
        else:
            text += " " if child.type.endswith("break") else re.sub("[\x02\x03]", "", child.content)
    return text, spans


def _in_sentences(text: str) -> Iterator[str]:
    for clause in re.split(r"[.;](?:\s|$)|, (?:and|but|while) (?=\x02\d+\x03 (?:is|was|has)\b)", text):
        if verb := _removal(clause):
            yield from re.findall(_SPAN, clause[: verb.start()]) or _opening(clause[verb.end() :])


def _announces(words: str) -> bool:
    """It speaks of removals, and leaves the naming to what follows."""
    return bool(_removal(words)) and not re.search(_SPAN, words)


def _removal(words: str) -> re.Match[str] | None:
    verb = _GONE.search(words)
    return None if not verb or _NOT_YET.search(words[: verb.start()]) else verb


def _opening(text: str) -> list[str]:
    """The first code span, and those that are listed with it."""
    found = re.search(_LIST, text)
    return re.findall(_SPAN, found[0]) if found else []
