"""`go test -v`."""

import re
from collections import defaultdict

from escapes.environments.runners.protocol import Report, Result
from escapes.sandbox.sandbox import Outcome

_SPEAKING = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)")
_VERDICT = re.compile(r" *--- (PASS|FAIL|SKIP): (\S+)")
_PACKAGE = re.compile(r"(?:ok  |FAIL)\t(\S+)( \[(?:build|setup) failed\])?")


def read(outcome: Outcome) -> Report:
    results, broken = {}, {}
    said: dict[str, list[str]] = defaultdict(list)
    verdicts: dict[str, str] = {}
    speaker = ""
    for line in outcome.stdout.splitlines():
        if speaking := _SPEAKING.match(line):
            speaker = speaking[1]
        elif verdict := _VERDICT.match(line):
            speaker, verdicts[verdict[2]] = verdict[2], verdict[1]
        elif package := _PACKAGE.match(line):
            if package[2]:
                broken[f"{package[1]}::"] = outcome.stderr
            if speaker:
                verdicts.setdefault(speaker, "FAIL")  # It crashed.
            for name, status in verdicts.items():
                if status != "SKIP":
                    detail = "\n".join(said[name]) if status == "FAIL" else ""
                    results[f"{package[1]}::{name}"] = Result(passed=status == "PASS", detail=detail)
            said, verdicts, speaker = defaultdict(list), {}, ""
        elif line != "FAIL":
            said[speaker].append(line)
    return Report(results=results, broken=broken)
