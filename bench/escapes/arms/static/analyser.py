"""What the static arm needs to know of an analyser."""

import json
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from typing import Any

from escapes.arms.programs import Program
from escapes.arms.reading.reader import read_findings
from escapes.records.findings import Finding, Location


def _read_sarif(output: str, files: Set[str]) -> list[Finding]:
    return list(read_findings(output, files, unlimited=True).findings)


@dataclass(frozen=True, eq=False)
class Analyser:
    name: str
    suffixes: tuple[str, ...]
    find: Callable[[], Program | None]
    remedy: str
    """How to install it."""
    arguments: str
    """With these, it checks the current folder."""
    tiers: tuple[tuple[str, ...], ...] = ()
    """Its rules, those most likely to mean a failure first. With none, every rule is in the first tier."""
    read: Callable[[str, Set[str]], list[Finding]] = _read_sarif
    """A hit of no rule of ours says that a file could not be parsed or compiled."""
    config: dict[str, str] = field(default_factory=dict)
    """By name, files to write in /tmp/config."""
    prelude: str = ""
    """A shell command that disarms the product's settings and suppressions, where no argument does."""
    manifest: str | None = None
    """For an analyser that compiles, and so needs dependencies: the file at the top of what it can build."""
    nests: bool = False
    """A run from the top covers the manifests below it."""
    exit_codes: tuple[int, ...] = (0, 1)

    def tier(self, rule: str | None) -> int | None:
        if not self.tiers:
            return 0 if rule else None
        return next((tier for tier, rules in enumerate(self.tiers) if rule in rules), None)


def hit(rule: str | None, message: str, path: str, line: int | None) -> Finding:
    headline = message.strip().partition("\n")[0]
    return Finding(
        id="",
        rule=rule,
        title=f"{rule}: {headline}",
        failure=message.strip(),
        files=[path],
        location=Location(path=path, line=line or None),
    )


def json_lines(output: str) -> Iterator[Any]:
    """A build script may print among them."""
    return (json.loads(line) for line in output.split("\n") if line.startswith('{"'))
