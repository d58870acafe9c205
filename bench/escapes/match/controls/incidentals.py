"""What a commit changes in source files beside their behaviour: the version, and inline tests."""

import re

from escapes.code.inline_tests import inline_test_lines

_SUFFIX = r"(?:[-.+_]?(?:a|b|rc|alpha|beta|dev|pre|post|snapshot|final)[-.]?\d*)*"
_RELEASE = re.compile(rf"(?<![\d.])\d+\.\d+\.\d+(?!\.?\d){_SUFFIX}", re.I)
_NUMBERS = re.compile(rf"\d+(?:(?:\.|, ?)\d+)+{_SUFFIX}", re.I)
_ONE_PART = re.compile(r"(?<![a-z])(major|minor|patch|micro)(?![a-z])|\b_*version_*\b", re.I)
_COMPARISON = re.compile(r"[<>!=]=|\s[<>]\s")


def without_incidentals(path: str, old: str, new: str) -> str:
    """`new`, with the version and the inline tests of `old`."""
    before, after = old.split("\n"), _with_old_tests(path, old, new).split("\n")
    removed = {_less_version(path, line): line for line in sorted(set(before) - set(after))}
    added = set(after) - set(before)
    return "\n".join(
        removed.get(_less_version(path, line), line) if line in added else line for line in after
    )


def _with_old_tests(path: str, old: str, new: str) -> str:
    def lines(text: str, *, of_tests: bool) -> list[str]:
        tests = inline_test_lines(path, text.encode(errors="replace"))
        return [line for number, line in enumerate(text.split("\n"), 1) if (number in tests) == of_tests]

    old_tests = lines(old, of_tests=True)
    if old_tests == lines(new, of_tests=True):
        return new
    # An indented one belongs inside something else, and can't be moved to the end.
    movable = old_tests if old_tests and not old_tests[0][:1].isspace() else []
    return "\n".join([*lines(new, of_tests=False), *movable, ""])


def _less_version(path: str, line: str) -> str:
    """A line that compares versions is behaviour. One that states a version is not."""
    if _COMPARISON.search(line):
        return line
    if re.search("version|release", f"{path.rpartition('/')[2]} {line}", re.I):
        line = _NUMBERS.sub("\0", line)
        return re.sub(r"\d+(?=\W*$)", "\0", line) if _ONE_PART.search(line) else line
    return _RELEASE.sub("\0", line)
