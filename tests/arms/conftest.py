import pytest

from support.clock import Clock
from support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer([]) as started:
        yield started


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)
