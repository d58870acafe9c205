"""Whether a fault's lines were in an earlier commit."""

from escapes.code.comments import code_lines
from escapes.code.excerpts import symbols_near
from escapes.code.symbols import symbol_at, unqualified
from escapes.git.blame import Blame, Line
from escapes.git.passages import passages
from escapes.git.tokens import tokens
from escapes.git.versions import Among, Versions
from escapes.verify.dating.edits import Edit


def places_held(blame: Blame, pre_fix: str, places: list[list[Line]], old: Among) -> set[bool | None]:
    """Whether the `old` commits have each place. A None comes of a history that can't be read."""
    held: dict[Line, bool | None] = {}
    for blamed in blame.newest_first(pre_fix, old):
        held |= dict.fromkeys(blamed.lines, None if blamed.or_earlier else False)
    answers = ({held.get(line, True) for line in place} for place in places)
    return {True if True in each else None if None in each else False for each in answers}


def has_the_text(versions: Versions, commit: str, edits: list[Edit], places: list[list[Line]]) -> bool:
    """For a fix made on another branch, whose history doesn't say what became of the lines on this one."""
    before = {edit.change.path: edit.before.content for edit in edits}
    there = {path: versions.content(commit, path) for path in before}
    return all(
        any(passages(before[path], [number])[0].text in there[path] for path, number in place)
        for place in places
    )


def was_not_there(versions: Versions, commit: str, pre_fix: str, edit: Edit) -> bool:
    """Whether the commit lacks the file or the functions that the fix mends, or has them as it leaves them.

    Younger lines alone prove nothing: a fault often outlives a rewrite of its lines.
    """
    path = edit.change.old_path and versions.path_at(commit, pre_fix, edit.change.old_path)
    if not path:
        return True
    content, before = versions.content(commit, path), edit.before
    lines = set(map(tokens, code_lines(path, content)))
    added = {tokens(text) for hunk in edit.hunks for text in edit.after.code_at(hunk.new).values()}
    if added and added <= lines:
        return True
    starts = [hunk.old.start - (not hunk.old) for hunk in edit.hunks]
    known = symbols_near(edit.change.path, before.content, before.code, starts)
    around = [symbol_at(known, line) for line in starts]
    names = set(tokens(content))
    return all(symbol and unqualified(symbol.name).encode() not in names for symbol in around)
