import pytest
import tenacity.nap

from support.github_project import Project
from support.github_server import TOKEN


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    project = Project(tmp_path)
    with project.github:
        yield project


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the retry policy would have slept."""

    class Clock(list):
        sleep = list.append

    monkeypatch.setattr(tenacity.nap, "time", clock := Clock())
    return clock
