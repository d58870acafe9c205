"""What makes an entry executable."""

import os
from types import SimpleNamespace

import pytest

from escapes.sandbox import process
from escapes.verify.execution import flips
from support.projects import FIXED, Project
from support.proving import FLIPPING, TEST, executed, module

ALTERNATING = """\
runs = pathlib.Path("runs")
runs.write_text(runs.read_text() + "." if runs.exists() else "")
self.assertEqual((len(runs.read_text()) + tool.total([])) % 2, 0)"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_fix_is_proven_test_by_test_and_a_repeat_executes_nothing(project, monkeypatch):
    fix = project.fix(files={TEST: module(total=FLIPPING, steady="pass", broken="self.fail()")})
    [entry] = executed(project, fix)
    assert entry.executable and entry.proof.shows_the_bug
    assert entry.proof.fail_to_pass == ["test_tool.Tool.test_total"]
    assert entry.proof.pass_to_pass == ["test_tool.Tool.test_steady"]
    assert (entry.snapshot.live, entry.snapshot.basis) == (True, "executed")
    assert "2 != 3" in next((project.workspace.cache / entry.proof.logs).glob("pre-fix-*.log")).read_text()

    monkeypatch.setattr(process, "run", lambda *_: pytest.fail("Something was executed"))
    assert executed(project, fix) == [entry]


def test_a_test_that_fails_on_every_other_run_proves_nothing(project):
    [entry] = executed(project, project.fix(files={TEST: module("pathlib", total=ALTERNATING)}))
    assert not entry.executable and "flaky" in entry.proof.summary
    assert entry.snapshot.basis == "history"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("import unittest, os\nos._exit(0)\n", "no test ran and passed at the fix"),
        (module(total="self.skipTest('later')"), "no test ran and passed at the fix"),
        (module("os", total="pass") + "if tool.total([]): os._exit(1)\n", "no test ran before the fix"),
        (module(total="pass"), "no test fails before the fix and passes with it"),
    ],
    ids=["dies at start", "skips", "dies only before the fix", "always passes"],
)
def test_there_is_no_verdict_unless_a_test_ran_and_failed(project, text, summary):
    [entry] = executed(project, project.fix(files={TEST: text}))
    assert (entry.executable, entry.proof.summary, entry.snapshot.basis) == (False, summary, "history")


@pytest.mark.parametrize("fault", ["import os; os.abort()", "import time; time.sleep(600)"])
def test_a_crash_or_a_hang_is_a_failure_of_the_test_under_way(project, monkeypatch, fault):
    monkeypatch.setattr(flips, "time_limit", lambda seconds: 2 + 5 * seconds)
    project.commit({"tool.py": f"def total(items):\n    {fault}\n"}, at="2026-01-15")
    [entry] = executed(project, project.fix(files={TEST: module(a="pass", b=FLIPPING, c="pass")}))
    assert entry.proof.fail_to_pass == ["test_tool.Tool.test_b"]


def test_a_test_that_only_misses_what_the_fix_adds_says_nothing_of_the_snapshot(project):
    files = {"tool.py": FIXED + "def checked():\n    pass\n", TEST: module(new="tool.checked()")}
    [entry] = executed(project, project.fix(files=files))
    assert entry.executable and not entry.proof.shows_the_bug
    assert entry.snapshot.basis == "history"


def test_changed_data_is_tested_by_the_module_that_reads_it(project):
    reader = module(sums="for line in open('tests/sums.txt'): self.assertEqual(tool.total([]), int(line))")
    project.commit({TEST: reader, "tests/sums.txt": ""}, at="2025-07-01")
    [entry] = executed(project, project.fix(files={"tests/sums.txt": "0\n"}))
    assert entry.proof.fail_to_pass == ["test_tool.Tool.test_sums"]


def test_a_projects_own_script_runs_tests_that_are_not_modules(project):
    script = """\
import sys, unittest, tool
class Case(unittest.TestCase):
    def shortDescription(self):
        return f"checking {self.name}"
    def runTest(self):
        self.assertTrue(eval(open(f"tests/{self.name}.check").read()))
for name in sys.argv[1:]:
    case = Case()
    case.name = name
    unittest.TextTestRunner().run(case)
"""
    project.commit({"runtests.py": script}, at="2025-07-01")
    [entry] = executed(project, project.fix(files={"tests/empty.check": "tool.total([]) == 0"}))
    assert entry.proof.fail_to_pass == ["checking empty"]


def test_a_run_on_a_full_disk_is_no_result(project, monkeypatch):
    fix = project.fix(files={TEST: module(total="print('x', file=open('/dev/full', 'w'), flush=True)")})
    nearly_full = SimpleNamespace(f_blocks=1000, f_bavail=10, f_bfree=10, f_frsize=1 << 20, f_files=0)
    monkeypatch.setattr(os, "statvfs", lambda _: nearly_full)
    with pytest.raises(OSError, match="No space"):
        executed(project, fix)
    assert not list(project.workspace.cache.glob("execution/*/*.json"))
