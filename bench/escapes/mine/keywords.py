"""Which issues a text claims to fix."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

_LONGEST_TEXT = 65_536  # GitHub's own limit on a description
_WORD = r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)"
_HINT = re.compile(rf"(?<![a-z]){_WORD}(?![a-z])", re.IGNORECASE)
_KEYWORD = re.compile(
    r"(?P<denied>(?:\bnot|n['\u2019]t|\bnever|\bcannot) (?:(?:yet|fully|completely|really) )?)?"
    rf"\b{_WORD}\b(?:\(|:?[ \t]*+\n?[ \t]*+)(?:(?:issues?|bugs?):? )?",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"(?:https?://(?:www\.)?(?P<host>[\w.:-]++)/(?P<url_repo>[\w.-]{1,100}+/[\w.-]{1,100}+)/(?:issues|pull)/"
    r"|(?P<repo>[\w.-]{1,100}+/[\w.-]{1,100}+)?#|gh-)(?P<number>[0-9]{1,10})(?!\w)"
    r"(?:/?[#?][\w=-]*+|/)?",
    re.IGNORECASE,
)
_AND = re.compile(r" *+(?:,? *+(?:and|&) |,) *+| ++", re.IGNORECASE)
_HIDDEN_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_GAP = "\0"  # Stands for what was left out, so that the words around it don't join up.


@dataclass(frozen=True)
class Keywords:
    host: str
    names: Set[str]
    """Every `owner/name` that the repository has had, in lower case."""

    def claims(self, text: str, *, is_commit: bool = False) -> dict[int, bool]:
        """True for each number that the text says it fixes; false where it only says that it doesn't."""
        if not (_HINT.search(text) and re.search(r"(?i)(?:#|gh-|/issues/)\d", text)):
            return {}
        prose = "".join(_prose(_parser(is_commit).parse(text[:_LONGEST_TEXT])))
        claims: dict[int, bool] = {}
        for keyword in _KEYWORD.finditer(prose):
            for number in self._numbers(prose, keyword.end()):
                claims[number] = claims.get(number, False) or not keyword["denied"]
        return claims

    def _numbers(self, prose: str, start: int) -> Iterator[int]:
        """Ours, in a list such as `#1, other/repo#2 and #3`."""
        while found := _REFERENCE.match(prose, start):
            repo = found["repo"] or found["url_repo"]
            if (found["host"] or self.host).lower() == self.host and (not repo or repo.lower() in self.names):
                yield int(found["number"])
            if not (separator := _AND.match(prose, found.end())):
                return
            start = separator.end()


@cache
def _parser(is_commit: bool) -> MarkdownIt:
    # Git indents the messages that it quotes in a squash, so there an indent doesn't mean code.
    return MarkdownIt().disable("code") if is_commit else MarkdownIt()


def _prose(tokens: list[Token]) -> Iterator[str]:
    """What a reader sees, less code. A link gives way to its address, since its `#1` may be anyone's."""
    replaced = False
    in_code = False
    for token in tokens:
        if token.type == "html_inline" and (tag := re.match(r"(?i)<(/?)(?:code|pre)\b", token.content)):
            in_code = not tag[1]
        if token.type == "link_close":
            replaced = False
        elif replaced or in_code:
            continue
        elif token.type == "link_open":
            replaced = True
            yield str(token.attrs["href"])
        elif token.type == "inline":
            yield from _prose(token.children or [])
            yield "\n\n"
        elif token.type == "text":
            yield token.content
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_block":
            yield _HIDDEN_HTML.sub(_GAP, token.content) + "\n\n"
        elif token.type == "code_inline" or (token.type == "html_inline" and token.content[:4] != "<!--"):
            yield _GAP
