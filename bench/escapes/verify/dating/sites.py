"""The places in the product's own source that a fix changed."""

from collections.abc import Iterator
from itertools import groupby

from escapes.code.excerpts import symbols_near
from escapes.code.symbols import Symbol, symbol_at
from escapes.git.repo import Repo
from escapes.records.entry import Site
from escapes.verify.dating.edits import Edit, read_fix


def fix_sites(repo: Repo, pre_fix: str, fix: str) -> tuple[list[Site], list[str]]:
    """The sites, and the test files that the fix adds or changes. Raises MissingBlob."""
    contents = read_fix(repo, pre_fix, fix)
    sites = [site for edit in contents.edits for site in (*_replaced(edit), *_inserted(edit))]
    return sorted(sites, key=lambda site: (site.path, site.lines)), list(contents.tests)


def _replaced(edit: Edit) -> Iterator[Site]:
    """A site for each symbol that a hunk takes lines from."""
    path, before = edit.change.path, edit.before
    removed = [list(before.code_at(hunk.old)) for hunk in edit.hunks]
    known = symbols_near(path, before.content, before.code, [line for lines in removed for line in lines])
    for lines in removed:
        for symbol, group in groupby(lines, lambda line: symbol_at(known, line)):
            held = list(group)
            yield Site(path=path, lines=(held[0], held[-1]), symbol=_name(symbol))


def _inserted(edit: Edit) -> Iterator[Site]:
    """Where a hunk only adds, its site is the lines on either side.

    Only the fixed file shows whether the addition continues the function above or stands apart from it.
    """
    path, after = edit.change.path, edit.after
    starts = {
        hunk: min(after.code_at(hunk.new), default=hunk.new.start)
        for hunk in edit.hunks
        if not edit.before.code_at(hunk.old)
    }
    known = symbols_near(path, after.content, after.code, list(starts.values()))
    length = max(len(edit.before.code) - edit.before.content.endswith(b"\n"), 1)
    for hunk, start in starts.items():
        older = [
            each for each in known if each.first_line < hunk.new.start or each.last_line >= hunk.new.stop
        ]
        lines = (max(hunk.old.start - 1, 1), min(hunk.old.stop, length))
        yield Site(path=path, lines=lines, symbol=_name(symbol_at(older, start)))


def _name(symbol: Symbol | None) -> str | None:
    return symbol.name if symbol else None
