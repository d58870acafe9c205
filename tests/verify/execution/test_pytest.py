"""With a real pytest, installed from the user's index."""

import sys

import pytest

from escapes.verify.execution.prove import prove
from support.projects import Project
from support.proving import TEST

SETTINGS = {
    ".python-version": f"3.{sys.version_info.minor}\n",
    "pytest.ini": "[pytest]\naddopts = -x\nfilterwarnings = error\n",
}
NAMES = """\
import pytest, tool
@pytest.mark.parametrize("words", ["a b", "a c", "a d - e"])
def test_total(words):
    assert words == "a b" or tool.total([]) == 0
"""
CASES = """\
import pathlib, pytest, tool
@pytest.mark.parametrize("name", [path.name for path in pathlib.Path("tests/sums").iterdir()])
def test_sum(name):
    assert eval(pathlib.Path("tests/sums", name).read_text())
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def proof(project, files, cache, **overrides):
    before = project.git("rev-parse", "HEAD")
    fix = project.fix(files=files)
    return prove(
        project.repo, pre_fix=before, fix=fix, snapshot_sha=None, tests=[*files], cache=cache, **overrides
    ).proof


@pytest.mark.parametrize("test", [None, "python -m pytest --maxfail=0 {tests}"])
def test_ids_that_differ_only_after_a_space_are_told_apart(tmp_path, cache, test):
    project = Project(tmp_path)
    project.commit(SETTINGS, at="2025-07-01")
    found = proof(project, {TEST: NAMES}, cache, test=test)
    assert found.fail_to_pass == [f"{TEST}::test_total[a c]", f"{TEST}::test_total[a d - e]"]
    assert found.pass_to_pass == [f"{TEST}::test_total[a b]"]


def test_a_new_data_file_runs_only_the_cases_named_after_it(tmp_path, cache):
    project = Project(tmp_path)
    project.commit(SETTINGS | {TEST: CASES, "tests/sums/nonempty.txt": "True"}, at="2025-07-01")
    found = proof(project, {"tests/sums/empty.txt": "tool.total([]) == 0"}, cache)
    assert (found.fail_to_pass, found.pass_to_pass) == ([f"{TEST}::test_sum[empty.txt]"], [])
