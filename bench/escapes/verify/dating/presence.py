"""Whether a fault's lines were in an earlier commit."""

from escapes.git.blame import Blame, Line
from escapes.git.passages import passages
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
