"""`setup` and `test`, and environments that won't build."""

import socket

import pytest

from support.projects import Project
from support.proving import FLIPPING, TEST, executed, module
from support.python_index import Index, running

CHECK = {"tests/test_sum.sh": "python -c 'import tool; assert tool.total([]) == 0'\n"}


@pytest.fixture(autouse=True)
def index(monkeypatch):
    with running(Index()) as index:
        index.release("library", "1", "2024-01-01")
        monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
        yield index


def test_setup_and_test_replace_what_is_detected(tmp_path):
    project = Project(
        tmp_path, {"setup": "pip install library && touch made.py", "test": "python -m unittest -v {tests}"}
    )
    files = {"requirements.txt": "unobtainable\n", TEST: module("library", "made", total=FLIPPING)}
    [entry] = executed(project, project.fix(files=files))
    assert entry.proof.fail_to_pass == ["tests.test_tool.Tool.test_total"]
    assert (entry.snapshot.live, entry.snapshot.basis) == (True, "executed")


def test_a_command_that_names_no_tests_is_judged_by_its_status(tmp_path):
    project = Project(tmp_path, {"test": "sh {tests}"})
    [entry] = executed(project, project.fix(files=CHECK))
    assert entry.proof.fail_to_pass == ["the test command"] and entry.snapshot.basis == "executed"


@pytest.mark.parametrize(
    "command", ["! grep -q -- '- 1' tool.py", "absent-runner {tests}", "python -m unittest discover -p none"]
)
def test_a_command_that_runs_no_test_proves_nothing(tmp_path, command):
    project = Project(tmp_path, {"test": command})
    [entry] = executed(project, project.fix(files=CHECK))
    assert (entry.executable, entry.proof.summary) == (False, "no test ran and passed at the fix")


def test_an_environment_that_will_not_build_costs_only_its_own_entry_its_proof(tmp_path):
    project = Project(tmp_path)
    project.commit({"other.py": "LIMIT = 0\n"}, at="2025-07-01")
    good = project.fix(files={TEST: module(total=FLIPPING)})
    files = {"other.py": "LIMIT = 1\n", "requirements.txt": "unobtainable\n", TEST: module(limit="pass")}
    proven, unbuilt = executed(project, good, project.commit(files, "Fix the limit", at="2026-03-02"))
    assert proven.executable and not unbuilt.executable
    assert (unbuilt.proof.summary, unbuilt.snapshot.basis) == ("the environment would not build", "history")
    assert "unobtainable" in (project.workspace.cache / unbuilt.proof.logs / "environment.log").read_text()


def test_installing_reaches_the_registry_and_no_other_server_of_this_machine(tmp_path, index):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        fetch = f"python -c \"import urllib.request as u; u.urlopen('http://127.0.0.1:{port}/')\""
        project = Project(tmp_path, {"setup": f"pip install library; {fetch} || no_proxy= NO_PROXY= {fetch}"})
        [entry] = executed(project, project.fix(files={TEST: module(total=FLIPPING)}))
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    log = (project.workspace.cache / entry.proof.logs / "environment.log").read_text()
    assert "+ library==1" in log and "Connection refused" in log
    assert f"Refused, as not a package registry: 'http://127.0.0.1:{port}/'" in log
