import pytest

from support.cases import Suite


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path)
