"""Rule 5: proof that a fault came after its report. Younger lines are none, since faults outlive rewrites."""

from escapes.code.comments import code_lines
from escapes.code.excerpts import symbols_near
from escapes.code.paths import role
from escapes.code.symbols import symbol_at, unqualified
from escapes.git.diff import readable_changes
from escapes.git.tokens import tokens
from escapes.git.versions import Versions
from escapes.verify.dating.edits import Edit

_MOST_REPLACED_LINES = 2


def was_merged_before(versions: Versions, commit: str, pre_fix: str, instant: float) -> bool:
    """A later merge with swapped parents takes the default branch of that day off the first-parent line."""
    arrival = versions.graph.arrivals(pre_fix)[commit]
    return arrival != commit and versions.graph.seconds[arrival] < instant


def was_not_there(versions: Versions, at_report: str, pre_fix: str, edit: Edit, author: str) -> bool:
    """Whether the code was then as the fix leaves it, or `author` later added it and replaced nothing."""
    path = edit.change.old_path and versions.path_at(at_report, pre_fix, edit.change.old_path)
    if not path:
        return _only_adds(versions, author)
    content = versions.content(at_report, path)
    added = {tokens(text) for hunk in edit.hunks for text in edit.after.code_at(hunk.new).values()}
    if added and added <= set(map(tokens, code_lines(path, content))):
        return True
    starts = [hunk.old.start - (not hunk.old) for hunk in edit.hunks]
    known = symbols_near(edit.change.path, edit.before.content, edit.before.code, starts)
    names, around = set(tokens(content)), [symbol_at(known, line) for line in starts]
    is_new = all(symbol and unqualified(symbol.name).encode() not in names for symbol in around)
    return is_new and _only_adds(versions, author)


def _only_adds(versions: Versions, commit: str) -> bool:
    parents = versions.graph.parents[commit]
    changed = readable_changes(versions.repo, parents[0], commit) if parents else []
    removed = sum(len(hunk.removed) for it in changed if role(it.path) == "source" for hunk in it.hunks)
    return removed <= _MOST_REPLACED_LINES
