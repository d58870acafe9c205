"""What a user's own `test` command prints."""

import pytest

from escapes.environments.runners.formats import cargo, go, tap, unittest
from escapes.environments.runners.formats import pytest as pytest_format
from escapes.sandbox.sandbox import Outcome

RULE, DOUBLE_RULE = "-" * 70, "=" * 70
PYTEST = """\
=== short test summary info ===
PASSED t.py::sum[a b]
PASSED t.py::sum[a c]
ERROR t.py::sum[a c] - got 2
"""
UNITTEST = f"""\
good (t.Sum.good) ... ok
later (t.Sum.later) ... skipped 'not yet'
bad (t.Sum)
It has a docstring. ... FAIL

{DOUBLE_RULE}
FAIL: bad (t.Sum)
It has a docstring.
{RULE}
AssertionError: got 2

{RULE}
Ran 3 tests in 0.001s
"""
GO = """\
=== RUN   TestGood
--- PASS: TestGood (0.00s)
=== RUN   TestLater
--- SKIP: TestLater (0.00s)
=== RUN   TestBad
panic: got 2
FAIL\tsum\t0.01s
"""
CARGO = """\
running 3 tests
test good ... ok
test later ... ignored
test bad ... FAILED

failures:

---- bad stdout ----
got 2
"""
TAP = """\
    ok 1 - adds one
    ok 2 - later # SKIP
    not ok 3 - adds two
      error: got 2
    1..3
not ok 1 - sum
"""


@pytest.mark.parametrize(
    ("reader", "text", "good", "bad"),
    [
        (pytest_format, PYTEST, "t.py::sum[a b]", "t.py::sum[a c]"),
        (unittest, UNITTEST, "t.Sum.good", "t.Sum.bad"),
        (go, GO, "sum::TestGood", "sum::TestBad"),
        (cargo, CARGO, "good", "bad"),
        (tap, TAP, "sum > adds one", "sum > adds two"),
    ],
    ids=["pytest", "unittest", "go", "cargo", "tap"],
)
def test_a_format_is_read_test_by_test_and_by_its_own_reader_alone(reader, text, good, bad):
    outcome = Outcome(1, text, "", text, 0)
    results = reader.read(outcome).results
    assert {name: result.passed for name, result in results.items()} == {good: True, bad: False}
    assert "got 2" in results[bad].detail
    assert not any(
        other.read(outcome).results for other in {pytest_format, unittest, go, cargo, tap} - {reader}
    )
