"""Why a test failed, apart from all that differs between two commits or two runs."""

import re
from dataclasses import dataclass, replace

from escapes.environments.runners.protocol import Report

_STACK = re.compile(
    r'^( *)File ".*", line .*\n(?:\1 +\S.*\n)*'  # Python's frames, with their source
    r"|^\s*(at \S.*|\S.* \((node:|file:|/)\S+\)|(async )?\S*(node:|file://)\S+)$"  # JavaScript's and Rust's
    r"|^goroutine \d+ (?s:.*)|^stack backtrace:(?s:.*)"
    r"|^\s*(Traceback \(most|During handling of|The above exception was|note: run with).*",
    re.M,
)
_CHANCE = re.compile(
    r"\x1b\[[\d;]*m|\b0x[0-9a-fA-F]{5,}|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|/tmp/[^\s'\"]+"
    r"|\b[0-9a-f]{40}\b|(?<=[a-z]_)\d+_\d+_\d+\w*|\b\d+(\.\d+){1,2}\.?(a|b|rc|dev)\d+\b"  # its version
    r"|(?<=[A-Za-z]):\d+(:\d+)?\b|\bline \d+|(?<=\d\.\d\.\d):\d+|(?<=' )\(\d+\)(?= panicked)|\bid='\d+'"
    r"|\b\d+(\.\d+)? ?(ms|s|seconds)\b|duration_ms:? [\d.]+|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+"
)
_WORD = re.compile(r"(\w+)")
_MISSING = re.compile(
    r"(?:cannot import name|No module named|(?:has no|not have the) attribute|unexpected keyword argument"
    r"|fixture|Cannot find module|not provide an export named) ['\"]?([\w./-]+)"
    r"|([\w$]+)\)? is not a (?:function|constructor)"
)


@dataclass(frozen=True)
class Failure:
    detail: str
    ran: bool
    """False if its file would not compile or load."""
    varying: frozenset[str] = frozenset()
    """Words that were not there when it failed again on the same tree: a random name, say."""

    def and_again(self, again: "Failure") -> "Failure":
        gone = set(_WORD.findall(self.detail)) - set(_WORD.findall(again.detail))
        return replace(self, varying=self.varying | gone)

    @property
    def reason(self) -> frozenset[str]:
        text = _CHANCE.sub("", _STACK.sub("", self.detail + "\n"))
        return frozenset(" ".join(line.split()) for line in text.splitlines() if re.search(r"\w", line))

    @property
    def missing_names(self) -> set[str]:
        """Modules, attributes and the like that it asked for in vain.

        Not the language's own, such as `__len__`: users meet their absence, and no fix invents them.
        """
        found = ("".join(groups) for groups in _MISSING.findall(self.detail))
        names = {word for name in found for word in _WORD.findall(re.sub(r"\.[cm]?js$", "", name))[-1:]}
        return {name for name in names if not re.fullmatch(r"__\w+__", name)}

    def is_repeated_in(self, other: "Failure") -> bool:
        """The other may complain of more besides. Two failures that say nothing are not known to be alike."""
        theirs = other.reason
        ours = [line for line in self.reason if set(_WORD.findall(line)) - self.varying]
        absent = (self._pattern(line) for line in ours if line not in theirs)
        return other.ran and bool(ours) and all(any(map(it.fullmatch, theirs)) for it in absent)

    def _pattern(self, line: str) -> re.Pattern[str]:
        parts = _WORD.split(line)
        return re.compile("".join(r"\w+" if part in self.varying else re.escape(part) for part in parts))


def passed(report: Report, test: str) -> bool:
    return test in report.results and report.results[test].passed


def failure(report: Report, test: str) -> Failure | None:
    """None if it passed, or if nothing is known of it."""
    if result := report.results.get(test):
        return None if result.passed else Failure(result.detail, ran=True)
    errors = (error for prefix, error in report.broken.items() if test.startswith(prefix))
    return next((Failure(error, ran=False) for error in errors), None)
