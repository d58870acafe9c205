"""`python -m unittest -v`."""

import re

from escapes.environments.runners.formats.sections import sections
from escapes.environments.runners.protocol import Report, Result
from escapes.environments.runners.running import ending
from escapes.sandbox.sandbox import Outcome

_STARTED = re.compile(r"^(\w+) \(([\w.]+)\)(?:\n.*?)? \.\.\. ", re.M)
_FAILED = re.compile(r"^={70}\n(?:FAIL|ERROR): (\w+) \(([\w.]+)\).*\n(?:.*\n)??-{70}\n", re.M)
_END = re.compile(r"^-{70}\nRan \d+ test", re.M)


def read(outcome: Outcome) -> Report:
    text, *summary = _END.split(outcome.output)
    results, broken, is_verbose = {}, {}, _STARTED.search(text)
    for heading, rest in sections(_STARTED, text.split("=" * 70)[0]):
        if re.search(r"(\A|\n|\S)ok\n*\Z|\Aok\n", rest):
            results[_name(heading)] = Result(passed=True)
        elif not summary and not re.match(r"skipped|expected failure|FAIL|ERROR", rest):
            results[_name(heading)] = Result(passed=False, detail=ending(outcome))
    for heading, detail in reversed(list(sections(_FAILED, text))):
        if heading[1].startswith("setUp"):
            broken[f"{heading[2]}."] = detail
        elif "._FailedTest" in heading[2]:
            broken[""] = detail
        elif is_verbose:  # Otherwise the tests that pass have no names to compare these with.
            results[_name(heading)] = Result(passed=False, detail=detail)
    if not summary and not results and re.search(r"unittest/loader\.py", text):
        broken[""] = text
    return Report(results=results, broken=broken)


def _name(heading: re.Match[str]) -> str:
    """Python 3.11 began to repeat the method in the brackets."""
    return f"{heading[2].removesuffix(f'.{heading[1]}')}.{heading[1]}"
