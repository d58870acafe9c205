"""Finding the way to run a Python project's tests, and reading what the reporter saw."""

import json
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from escapes.environments.project import Project
from escapes.environments.runners.protocol import Report, Result, Runner
from escapes.environments.runners.running import RESULTS, ending, read_result, transcript, with_results
from escapes.environments.runners.selection import selections
from escapes.sandbox.sandbox import Outcome, Sandbox

_MODULE = re.compile(r"(.*/)?(test[^/]*|[^/]*_tests?|unittest_[^/]*)\.py", re.I)
_SCRIPT = re.compile(r"(tests?/)?run_?tests?\.py")
_MAKES_CASES = re.compile(rb"parametrize|pytest_generate_tests|\bparams=")
# Whatever the project's own settings say, one failure must not hide the next.
_PYTEST = ("pytest", "-v", "--maxfail=0", "--continue-on-collection-errors", "--tb=long")
# Tests that compile C spend most of their time in the optimiser.
_ENV = {"PYTHONHASHSEED": "0", "CFLAGS": "-O0 -g0", "CXXFLAGS": "-O0 -g0"}
_CONFTEST_FAILED = re.compile(r"while loading conftest|ConftestImportFailure|could not load \S*conftest")


@dataclass(frozen=True)
class PythonTests:
    commands: tuple[tuple[str, ...], ...]
    """Arguments for the reporter. The first that finds a test is the one that counts."""
    stems: tuple[str, ...] = ()
    """Of the files that the tests wanted are named after, if not all tests are wanted."""

    def run(self, sandbox: Sandbox, only: Collection[str]) -> Report:
        log = ""
        for command in self.commands:
            report = self._run(_narrowed(command, only), replace(sandbox, env={**_ENV, **sandbox.env}), only)
            log += report.log
            if report.results or report.broken:
                break
        return report.model_copy(update={"log": log})

    def _run(self, arguments: Sequence[str], sandbox: Sandbox, only: Collection[str]) -> Report:
        with with_results(sandbox) as (sandbox, folder):
            (folder / "reporter.py").write_bytes(Path(__file__).with_name("reporter.py").read_bytes())
            (folder / "request.json").write_text(json.dumps({"only": [*only], "stems": self.stems}))
            command = shlex.join(["python", f"{RESULTS}/reporter.py", RESULTS, *arguments])
            outcome = sandbox.run(command)
            return _report(read_result(folder, "events"), command, outcome)


def find_python(project: Project, tests: Sequence[str]) -> Iterator[Runner]:
    if script := next(filter(_SCRIPT.fullmatch, project.files), None):
        paths = [PurePosixPath(path) for path in tests if path != script]
        if paths:
            commands = tuple(("script", script, *names) for names in _spellings(paths))
            yield PythonTests(commands, tuple(path.stem for path in paths))
    wholes = map(_whole, selections(project, tests, _is_module))
    yield from islice(wholes, any(map(_is_module, tests)))
    yield from _cases_from_data(project, [PurePosixPath(path) for path in tests if not _is_module(path)])
    yield from wholes


def _is_module(path: str) -> bool:
    return bool(_MODULE.fullmatch(path))


def _whole(modules: Sequence[str]) -> PythonTests:
    paths = [f"./{module}" for module in modules]
    return PythonTests(((*_PYTEST, *paths), ("unittest", *paths)))


def _cases_from_data(project: Project, data: Sequence[PurePosixPath]) -> Iterator[PythonTests]:
    """A module may make thousands of cases from a folder of files. Those named after these will do."""
    folders = tuple(f"{path.parts[0]}/" for path in data)
    near = (path for path in project.files if path.startswith(folders) and _is_module(path))
    if paths := [f"./{path}" for path, text in project.read(*near).items() if _MAKES_CASES.search(text)]:
        yield PythonTests(
            ((*_PYTEST, *paths),), tuple(sorted({path.name.split(".")[0] for path in data} - {""}))
        )


def _narrowed(command: Sequence[str], only: Collection[str]) -> list[str]:
    """Without the modules that hold none of these tests, since collecting takes time too."""
    holders = {f"./{name.partition('::')[0]}" for name in only}
    if not holders or not holders <= set(command):
        return list(command)
    return [word for word in command if word in holders or not word.startswith("./")]


def _spellings(paths: Sequence[PurePosixPath]) -> list[tuple[str, ...]]:
    """Scripts take a dotted name from the folder of tests, a path, or a bare name."""
    dotted = [re.sub(r"^tests?\.", "", ".".join(path.with_suffix("").parts)) for path in paths]
    return list(dict.fromkeys([tuple(dotted), tuple(map(str, paths)), tuple(path.stem for path in paths)]))


def _report(events: str, command: str, outcome: Outcome) -> Report:
    results: dict[str, Result] = {}
    broken: dict[str, str] = {}
    under_way: dict[str, None] = {}
    for event, name, detail in _events(events):
        if event == "start":
            under_way[name] = None
        elif event == "broken":
            broken[name] = detail
        elif event == "fail" and (name not in results or results[name].passed):
            results[name] = Result(passed=False, detail=detail)
        if event in ("end", "skip") and name in under_way:
            del under_way[name]
            if event == "end":
                results.setdefault(name, Result(passed=True))
    if under_way:
        results.setdefault(under_way.popitem()[0], Result(passed=False, detail=ending(outcome)))
    if not results and _CONFTEST_FAILED.search(outcome.output):
        broken[""] = outcome.output
    return Report(results=results, broken=broken, log=transcript(command, outcome))


def _events(text: str) -> Iterator[tuple[str, str, str]]:
    for line in text.splitlines():
        with suppress(ValueError, TypeError):  # A crash may cut the last line short.
            event, name, detail = (str(part).encode(errors="replace").decode() for part in json.loads(line))
            yield event, name, detail
