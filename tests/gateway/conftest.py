import pytest

from support.model_server import ModelServer, Reply


@pytest.fixture
def server():
    with ModelServer([Reply("Hello")]) as server:
        yield server
