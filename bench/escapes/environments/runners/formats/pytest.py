"""pytest's short summary, which `ENV` asks for."""

import re

from escapes.environments.runners.protocol import Report, Result
from escapes.sandbox.sandbox import Outcome

ENV = {"PYTEST_ADDOPTS": "-rpfE", "COLUMNS": "1000"}
_LINE = re.compile(r"^(PASSED|FAILED|ERROR) (\S+?\.\w+)(::[^\[\s]+(?:\[.*?\])?)?(?: - (.*))?$", re.M)


def read(outcome: Outcome) -> Report:
    results, broken = {}, {}
    summary = outcome.output.partition(" short test summary info ")[2]
    for status, file, test, message in _LINE.findall(summary):
        if not test:
            broken[file] = message or outcome.output
        elif status != "PASSED" or file + test not in results:
            results[file + test] = Result(passed=status == "PASSED", detail=message)
    return Report(results=results, broken=broken)
