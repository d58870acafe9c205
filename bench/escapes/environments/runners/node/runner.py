"""Running each test file in a process of its own, so that one which won't load hides no other."""

import json
import posixpath
import re
import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from escapes.environments.runners.formats import tap
from escapes.environments.runners.node.scripts import Call
from escapes.environments.runners.parts import Part, joined, wanted
from escapes.environments.runners.protocol import Report, Result
from escapes.environments.runners.running import RESULTS, ending, read_result, transcript, with_results
from escapes.sandbox.sandbox import CHECKOUT, Outcome, Sandbox

_REPORTER, _SUMMARY = f"{RESULTS}/reporter.cjs", f"--outputFile={RESULTS}/summary.json"
_COMMANDS = {
    "mocha": f"mocha --reporter {_REPORTER}",
    "jasmine": f"jasmine --random=false {_REPORTER}",  # As a spec, since some versions crash on --helper.
    "jest": f"jest --json {_SUMMARY} --ci --coverage=false --forceExit --runInBand --runTestsByPath",
    "vitest": f"vitest run --reporter=json {_SUMMARY} --coverage.enabled=false",
    "ava": "ava --tap --serial",
    "tap": "tap --reporter=tap",
    "tape": "tape",
    "node": f"node --test-reporter=tap --require {_REPORTER}",
}
_ENV = {"CI": "true", "NO_COLOR": "1", "FORCE_COLOR": "0"}
_NOT_INSTALLED = re.compile(r"Cannot find (?:module|package) '(?:@\w|\w)")
_BUILT = ".git/built-for-tests"


@dataclass(frozen=True)
class NodeTests:
    files: tuple[tuple[str, Call], ...]
    build: str = ""

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        parts = []
        if self.build:
            outcome = sandbox.run(f"[ -e {_BUILT} ] || {{ touch {_BUILT}; {self.build}; }}")
            parts.append(Part("", {}, None, transcript(self.build, outcome)))
        for path, call in self.files:
            if (names := wanted(f"{path}::", only)) or not only:
                parts.append(_run(sandbox, path, call, names))
        return joined(parts)


def _run(sandbox: Sandbox, path: str, call: Call, only: list[str]) -> Part:
    folder = PurePosixPath(CHECKOUT, call.folder)
    search = ":".join(f"{place}/node_modules/.bin" for place in [folder, *folder.parents][:-1])
    program, *ours = _COMMANDS[call.framework].split()
    words = [
        "env",
        *call.variables,
        program,
        *call.options,
        *ours,
        f"./{posixpath.relpath(path, call.folder or '.')}",
    ]
    command = f"cd {shlex.quote(str(folder))} && PATH={shlex.quote(search)}:$PATH {shlex.join(words)}"
    with with_results(replace(sandbox, env={**sandbox.env, **_ENV})) as (sandbox, written):
        (written / "reporter.cjs").write_bytes(Path(__file__).with_name("reporter.cjs").read_bytes())
        request = {"framework": call.framework, "file": f"{CHECKOUT}/{path}", "only": only}
        (written / "request.json").write_text(json.dumps(request))
        outcome = sandbox.run(command)
        results = _from_events(read_result(written, "events"), outcome)
        summary = read_result(written, "summary.json")
    error = ending(outcome) if outcome.exceeded else outcome.output
    if call.framework in ("jest", "vitest"):
        results, message = _from_summary(summary, path)
        error = error if outcome.exceeded else message
    elif call.framework not in ("mocha", "jasmine"):
        results |= _from_tap(call.framework, outcome)
    if _NOT_INSTALLED.search(error):
        error = ""  # A dependency that this tree has and the fix dropped says nothing about the bug.
    has_failed_to_load = not results and outcome.exit_code not in (0, 126, 127) and error
    return Part(f"{path}::", results, error if has_failed_to_load else None, transcript(command, outcome))


def _from_events(text: str, outcome: Outcome) -> dict[str, Result]:
    results: dict[str, Result] = {}
    under_way = None
    for line in text.splitlines():
        with suppress(ValueError, TypeError):  # A crash may cut the last line short.
            event, name, detail = map(_text, json.loads(line))
            under_way = name if event == "start" else None
            if event in ("pass", "fail"):
                _record(results, name, Result(passed=event == "pass", detail=detail))
    if under_way and outcome.exit_code != 0:
        _record(results, under_way, Result(passed=False, detail=ending(outcome)))
    return results


def _from_summary(text: str, path: str) -> tuple[dict[str, Result], str]:
    """From Jest's JSON, which Vitest writes too: the file's results, and its own error."""
    results: dict[str, Result] = {}
    with suppress(ValueError, TypeError, KeyError, AttributeError, StopIteration):
        file = next(file for file in json.loads(text)["testResults"] if file["name"] == f"{CHECKOUT}/{path}")
        for test in file["assertionResults"]:
            if test["status"] in ("passed", "failed"):
                name = _text(" > ".join(filter(None, [*test["ancestorTitles"], test["title"]])))
                detail = _text("\n".join(test.get("failureMessages") or ()))
                _record(results, name, Result(passed=test["status"] == "passed", detail=detail))
        return results, _text(file.get("message") or "")
    return results, ""


def _from_tap(framework: str, outcome: Outcome) -> dict[str, Result]:
    text = outcome.stdout
    if re.search(r"^# tests 0$", text, re.M):  # AVA makes a point of an error in loading.
        return {}
    if framework == "tape":  # Its points are assertions, under a comment that names the test.
        tests = re.findall(r"^# (.*)\n((?:(?!# ).*\n)*)", text, re.M)
        point = re.compile(r"^((?:not )?ok \d+)(?!.*# (?:SKIP|TODO)).*", re.M)
        text = "".join(point.sub(r"\1 - " + name.replace("\\", r"\\"), body) for name, body in tests)
    return tap.read(replace(outcome, stdout=text)).results


def _record(results: dict[str, Result], name: str, result: Result) -> None:
    """Of tests that share a name, the first to fail counts."""
    if name not in results or results[name].passed:
        results[name] = result


def _text(value: object) -> str:
    """JavaScript's strings may hold half a surrogate pair."""
    return str(value).encode(errors="replace").decode()
