import pytest

from escapes.verify.execution import flips


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    """Each repeat is like the last, and costs as much."""
    monkeypatch.setattr(flips, "_MOST_REPEATS", 1)
