"""The user's own `test` command."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from escapes.code.paths import language
from escapes.environments.project import Project
from escapes.environments.runners.formats import cargo, go, pytest, tap, unittest
from escapes.environments.runners.protocol import Report, Result, Runner
from escapes.environments.runners.running import ending, transcript
from escapes.environments.runners.selection import selections
from escapes.sandbox.sandbox import Outcome, Sandbox

WHOLE_COMMAND = "the test command"
_READERS = (pytest.read, unittest.read, go.read, cargo.read, tap.read)
_NAMED_AS_TEST = re.compile(r"(?i)(?<!conf)test[^/]*$|spec[^/]*$")
_NOTHING_RAN = re.compile(
    r"\bRan 0 tests|\bno tests? (ran|found|to run|files)|\b0 passing|^# (tests|pass) 0$|^1\.\.0\b"
    r"|^OK \(skipped=\d+\)|^=* ?\d+ skipped(, \d+ \w+)* in ",
    re.I | re.M,
)
_COMPLAINT = re.compile(r"error|fail|assert|expect|panic|exception|\bgot\b", re.I)
_NOT_STARTED = (126, 127)
_SPOIL = """\
tar -cf /tmp/tests.tar -- {files} || exit 0
for file in {files}; do echo ')( spoiled' > "$file"; done
bash -c {command}; status=$?
tar -xmf /tmp/tests.tar; exit $status"""


@dataclass(frozen=True)
class Command:
    template: str
    files: tuple[str, ...]

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        command = self.template.replace("{tests}", shlex.join(self.files))
        sandbox = replace(sandbox, env={"PYTHONHASHSEED": "0", **pytest.ENV, **sandbox.env})
        outcome = sandbox.run(command)
        results: dict[str, Result] = {}
        broken: dict[str, str] = {}
        for read in _READERS:
            report = read(outcome)
            results |= report.results
            broken |= report.broken
        if not results and not broken and (whole := self._by_exit_code(sandbox, command, outcome)):
            results[WHOLE_COMMAND] = whole
        return Report(results=results, broken=broken, log=transcript(command, outcome))

    def _by_exit_code(self, sandbox: Sandbox, command: str, outcome: Outcome) -> Result | None:
        if outcome.exceeded:
            return Result(passed=False, detail=ending(outcome))
        if outcome.exit_code in _NOT_STARTED or _NOTHING_RAN.search(outcome.output):
            return None
        if outcome.exit_code:
            lines = outcome.output.strip().splitlines()
            return Result(passed=False, detail="\n".join([*filter(_COMPLAINT.search, lines)] or lines[-1:]))
        # A command that also succeeds when its tests are nonsense has not run them.
        spoiled = sandbox.run(_SPOIL.format(files=shlex.join(self.files), command=shlex.quote(command)))
        return Result(passed=True) if spoiled.exit_code != 0 else None


def commands(template: str, project: Project, tests: Sequence[str]) -> Iterator[Runner]:
    """First with the test modules alone, since few runners take a data file; last with all that changed."""
    choices = (
        [*selections(project, tests, _is_module), tuple(tests)] if "{tests}" in template else [tuple(tests)]
    )
    for files in dict.fromkeys(choices):
        yield Command(template, files)


def _is_module(path: str) -> bool:
    return bool(language(path) and _NAMED_AS_TEST.search(path))
