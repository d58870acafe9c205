"""A small bug finder, and an example of a command arm. It sees only the checkout that it runs in.

It tries the README's examples, and then adds a hunch that it doesn't try: that a function which divides
by the length of its argument fails on an empty one.
"""

import ast
import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EXAMPLE = re.compile(r"^\$ (.+)\n((?:[^$`\n].*\n)*)", re.MULTILINE)


def broken_examples() -> Iterator[dict[str, Any]]:
    for command, promise in EXAMPLE.findall(Path("README.md").read_text(encoding="utf-8")):
        actual = subprocess.run(command, shell=True, capture_output=True, text=True).stdout.strip()
        if actual != promise.strip():
            yield {
                "title": f"`{command}` doesn't print what the README promises",
                "failure": f"It prints {actual!r} in place of {promise.strip()!r}.",
                "reproduction": {"command": f'test "$({command})" = {shlex.quote(promise.strip())}'},
            }


def hunches() -> Iterator[dict[str, Any]]:
    for path in sorted(Path().glob("*/*.py")):
        module = ".".join(path.with_suffix("").parts)
        for function in ast.parse(path.read_bytes()).body:
            if isinstance(function, ast.FunctionDef) and divides_by_length(function):
                call = f"from {module} import {function.name}; {function.name}([])"
                yield {
                    "title": f"{function.name} crashes on empty input",
                    "failure": "It divides by the length of its argument, which may be zero.",
                    "location": {"path": str(path), "line": function.lineno},
                    "reproduction": {"command": f"python3 -c {shlex.quote(call)}"},
                }


def divides_by_length(function: ast.FunctionDef) -> bool:
    arguments = function.args.args
    return len(arguments) == 1 and f"/ len({arguments[0].arg})" in ast.unparse(function)


def main() -> None:
    found = enumerate([*broken_examples(), *hunches()], start=1)
    findings = [{"id": f"finding-{number}", **finding} for number, finding in found]
    Path(os.environ["ESCAPES_FINDINGS"]).write_text(json.dumps({"findings": findings}))


if __name__ == "__main__":
    main()
