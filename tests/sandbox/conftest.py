import pytest

from escapes.sandbox.sandbox import Sandbox


@pytest.fixture
def sandbox(tmp_path):
    (tmp_path / "checkout").mkdir()
    return Sandbox(tmp_path / "checkout")
