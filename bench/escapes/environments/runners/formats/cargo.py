"""`cargo test`."""

import re

from escapes.environments.runners.formats.sections import sections
from escapes.environments.runners.protocol import Report, Result
from escapes.sandbox.sandbox import Outcome

_TARGET = re.compile(r"^ +(?:Running (?:unittests )?|Doc-tests )(\S+?)(?:-[0-9a-f]{16})?(?: \(.*\))?$", re.M)
_VERDICT = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED)$", re.M)
_FAILURE = re.compile(r"^---- (.+) stdout ----$|^failures:$", re.M)


def read(outcome: Outcome) -> Report:
    # Cargo names a target on one stream and its tests speak on the other, so only their orders agree.
    targets = _TARGET.findall(outcome.stderr)
    results = {}
    for index, text in enumerate(re.split(r"(?m)^running \d+ tests?$", outcome.stdout)[1:]):
        prefix = f"{targets[index]}::" if index < len(targets) else ""
        details = {heading[1]: detail for heading, detail in sections(_FAILURE, text)}
        for name, verdict in _VERDICT.findall(text):
            results[prefix + name] = Result(passed=verdict == "ok", detail=details.get(name, ""))
    has_errors = re.search(r"(?mi)^error: could not compile", outcome.stderr)
    return Report(results=results, broken={"": outcome.stderr} if has_errors else {})
