"""Whether the bug was there at the snapshot, 2026-01-01."""

import pytest

from support.projects import BUGGY, FIXED, Project
from support.proving import FLIPPING, TEST, executed, module


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def liveness(project, files):
    [entry] = executed(project, project.fix(files=files))
    assert entry.executable
    return entry.snapshot


def test_execution_overrules_blame_when_the_fault_came_later_from_elsewhere(project):
    project.commit(
        {"tool.py": "from start import START\n" + BUGGY.replace("- 1", "+ START")}, at="2025-07-01"
    )
    project.commit({"start.py": "START = 0\n"}, at="2025-07-02")
    project.commit({"start.py": "START = -1\n"}, at="2026-01-15")
    found = liveness(project, {TEST: module(total=FLIPPING)})
    assert (found.live, found.basis) == (False, "executed")


def test_a_failure_for_another_reason_is_not_the_bug(project):
    project.commit({"tool.py": "def total(items):\n    raise NotImplementedError\n"}, at="2025-07-01")
    project.commit({"tool.py": BUGGY}, at="2026-01-15")
    found = liveness(project, {TEST: module(total=FLIPPING)})
    assert not found.live and found.basis == "history"


def test_another_failure_puts_blames_yes_in_doubt(project):
    project.commit({"tool.py": "from more import more\n" + BUGGY.replace("items) -", "more(items)) -")})
    project.commit({"more.py": "def more(items):\n    raise NotImplementedError\n"}, at="2025-07-01")
    project.commit({"more.py": "more = list\n"}, at="2026-01-15")
    found = liveness(project, {TEST: module(total=FLIPPING)})
    assert found.live is None and "another reason" in found.why


def test_a_helper_that_came_later_is_brought_along(project):
    project.commit({"tests/helper.py": "PAIR = [1, 2]\n"}, at="2026-01-15")
    test = module("tests.helper", total="self.assertEqual(tool.total(tests.helper.PAIR), 3)")
    found = liveness(project, {TEST: test})
    assert (found.live, found.basis) == (True, "executed")


def test_tests_of_a_later_feature_are_left_behind(project):
    steady = "def test_steady(self):\n        pass\n"
    old = module(first="pass", second="pass") + f"    {steady}"
    project.commit({TEST: old}, at="2025-07-01")
    project.commit({TEST: f"import later\n{old}", "later.py": ""}, at="2026-01-15")
    new = f"import later\n{old}    def test_total(self):\n        {FLIPPING}\n"
    found = liveness(project, {"tool.py": FIXED, TEST: new})
    assert (found.live, found.basis) == (True, "executed")


def test_a_random_name_does_not_make_it_another_failure(project):
    test = module("os", total="self.assertFalse(tool.total([]), f'in build-x{os.urandom(3).hex()}/out')")
    found = liveness(project, {TEST: test})
    assert (found.live, found.basis) == (True, "executed")
