"""Runs in the sandbox, on any Python from 3.6: starts a runner, and writes down each event as it happens.

    python reporter.py FOLDER pytest|unittest|script ARGUMENT...

Listening to pytest and unittest themselves gives whole names, and shows which test was under way at a crash.
PYTEST_DONT_REWRITE, or pytest warns that this is already imported, which many projects make an error.
"""

import importlib.util
import json
import os
import re
import runpy
import sys
import traceback
import unittest
from pathlib import Path
from typing import Any

_INSIDE = " > "
_PLUGIN = "escapes_reporter"
_request: "dict[str, list[str]]" = {}
_under_way: "list[str]" = []


def _tell(event: str, name: str, detail: str = "") -> None:
    with Path(_request["events"][0]).open("a") as file:
        file.write(json.dumps([event, name, detail[-20000:]]) + "\n")


def _explain(kind: Any, error: Any, trace: Any, test_file: str) -> str:
    """The statement of the test that failed, and the error."""
    lines = [frame.line for frame in traceback.extract_tb(trace) if frame.filename == test_file]
    return "".join([f"> {line}\n" for line in lines[:1]] + traceback.format_exception_only(kind, error))


def pytest_configure() -> None:
    os.environ.pop("PYTEST_PLUGINS", None)  # A pytest that a test starts could not import this plugin.


def pytest_collection_modifyitems(items: Any) -> None:
    only, stems = set(_request["only"]), "|".join(map(re.escape, _request["stems"]))
    if only:
        items[:] = [item for item in items if item.nodeid in only]
    elif stems and _request["way"] == ["pytest"]:
        named = re.compile(rf"\[.*(?<![^\W_])({stems})(?![^\W_])")
        items[:] = [item for item in items if named.search(item.nodeid)]


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _tell("broken", report.nodeid.rstrip("."), str(report.longrepr))


def pytest_runtest_logstart(nodeid: str) -> None:
    _tell("start", nodeid)


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        statement = re.findall(r"(?m)^>.*\n", str(report.longrepr))[:1]
        _tell("fail", report.nodeid, "".join(statement) + crash.message if crash else str(report.longrepr))
    elif report.skipped:
        _tell("skip", report.nodeid)
    if report.when == "teardown":
        _tell("end", report.nodeid)


def _name(test: Any) -> str:
    """Cases that a script makes from files share one method, and differ only in their descriptions."""
    is_made = getattr(test, "_testMethodName", "") in ("runTest", "run") and not hasattr(test, "_dt_test")
    return str((is_made and test.shortDescription()) or test.id())


def _is_wanted(name: str) -> bool:
    if _request["only"]:
        return any(name == wanted.split(_INSIDE)[0] for wanted in _request["only"])
    # A script that takes patterns also picks `parse_errors` when it is asked for `parse`.
    stems = _request["stems"]
    return bool(set(re.findall(r"[\w-]+", name)) & set(stems)) or not any(stem in name for stem in stems)


def _listen_to_unittest() -> None:
    call = unittest.TestCase.__call__

    def called(test: Any, *args: Any, **kwargs: Any) -> Any:
        if "PYTEST_CURRENT_TEST" in os.environ:
            return call(test, *args, **kwargs)
        name = _INSIDE.join([*_under_way[-1:], _name(test)])
        if not _under_way and not _is_wanted(name):
            return None
        _tell("start", name)
        _under_way.append(name)
        try:
            return call(test, *args, **kwargs)
        finally:
            _tell("end", _under_way.pop())

    unittest.TestCase.__call__ = called  # type: ignore[method-assign, assignment]
    for method in ("addError", "addFailure", "addSubTest"):
        _overhear(method, _failed)
    for method in ("addSkip", "addExpectedFailure", "addUnexpectedSuccess"):
        _overhear(method, _skipped)


def _overhear(method: str, listener: Any) -> None:
    original = getattr(unittest.TestResult, method)

    def overheard(result: Any, test: Any, *args: Any) -> Any:
        listener(test, *args)
        return original(result, test, *args)

    setattr(unittest.TestResult, method, overheard)


def _failed(test: Any, *args: Any) -> None:
    if not args[-1]:
        return
    kind, error, trace = args[-1]
    detail = _explain(kind, error, trace, getattr(sys.modules.get(type(test).__module__), "__file__", ""))
    fixture = re.fullmatch(r"setUp\w+ \((.*)\)", test.id())
    if fixture or type(test).__name__ == "_FailedTest":
        _tell("broken", fixture.group(1) + "." if fixture else "", detail)
        _skipped(test)
    elif _under_way:
        _tell("fail", _under_way[-1], detail)
    else:  # It ran in another process.
        _tell("fail", _name(test), detail)


def _skipped(test: Any, *args: Any) -> None:
    if _under_way and _under_way[-1].endswith(_name(test)):
        _tell("skip", _under_way[-1])


def _run_modules(paths: "list[str]") -> None:
    sys.path.insert(0, str(Path.cwd()))
    for path in map(Path, paths):
        name = ".".join(path.with_suffix("").parts)
        root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
        if root != Path():  # As discovery would import it.
            sys.path.insert(0, str(root.resolve()))
            name = ".".join(path.relative_to(root).with_suffix("").parts)
        try:
            suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(name))
        except unittest.SkipTest:
            continue
        except Exception:
            traceback.print_exc()
            _tell("broken", name + ".", traceback.format_exc())
        else:
            unittest.TextTestRunner(verbosity=2).run(suite)


def _main(folder: str, way: str, *arguments: str) -> None:
    _request.update(json.loads(Path(folder, "request.json").read_text()))
    _request.update(events=[folder + "/events"], way=[way])
    sys.modules[_PLUGIN] = sys.modules[__name__]
    os.environ["PYTEST_PLUGINS"] = _PLUGIN
    del sys.path[0]
    if way == "pytest" and not importlib.util.find_spec("pytest"):
        way, arguments = "unittest", tuple(word for word in arguments if not word.startswith("-"))
    if way == "pytest":
        sys.path.insert(0, str(Path.cwd()))
        sys.exit(importlib.import_module("pytest").main(list(arguments)))
    _listen_to_unittest()
    if way == "unittest":
        return _run_modules(list(arguments))
    sys.argv = list(arguments)
    sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
    runpy.run_path(arguments[0], run_name="__main__")
    return None


if __name__ == "__main__":
    _main(*sys.argv[1:])
