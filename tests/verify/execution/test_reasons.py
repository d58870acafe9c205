import pytest

from escapes.verify.execution.reasons import Failure


def failing(detail):
    return Failure(detail, ran=True)


@pytest.mark.parametrize(
    ("before", "at_snapshot"),
    [
        ("<Row at 0x7f3a12c4> is not None", "<Row at 0x55d0aa10> is not None"),
        (
            '  File "a.py", line 3, in f\n    old()\nKeyError: 1',
            '  File "b.py", line 9, in g\n    new()\nKeyError: 1',
        ),
        ("sum_test.go:12: got 2 (0.01s)", "sum_test.go:40: got 2 (3.5s)"),
        ("Error: bad\n    at f (/product/a.js:1:2)", "Error: bad\n    at g (/product/b.js:7:1)"),
        ("'_tool_2_1_0a1.Row' in 2.1.dev3", "'_tool_2_0_4.Row' in 2.0rc1"),
        ("no file /tmp/one/x", "no file /tmp/two/x"),
        ("wrong total", "a warning\nwrong total"),
    ],
)
def test_places_times_and_addresses_are_no_part_of_a_reason(before, at_snapshot):
    assert failing(before).is_repeated_in(failing(at_snapshot))


@pytest.mark.parametrize(
    ("before", "at_snapshot"),
    [("2 != 3", "4 != 3"), ("KeyError: 'a'", "TypeError: 'a'"), ("one\ntwo", "one"), ("", "")],
)
def test_values_and_kinds_of_error_are(before, at_snapshot):
    assert not failing(before).is_repeated_in(failing(at_snapshot))


def test_only_the_words_that_varied_on_one_tree_may_differ():
    seen = failing("run k3x: 2 != 3").and_again(failing("run p0q: 2 != 3"))
    assert seen.is_repeated_in(failing("run zz7: 2 != 3"))
    assert not seen.is_repeated_in(failing("run zz7: 4 != 3"))
    assert not failing("k3x").and_again(failing("p0q")).is_repeated_in(failing("other"))


@pytest.mark.parametrize(
    ("detail", "names"),
    [
        ("ImportError: cannot import name 'checked' from 'tool'", {"checked"}),
        ("TypeError: tool.checked is not a function", {"checked"}),
        ("Error: Cannot find module '../lib/checked.js'", {"checked"}),
        ("AttributeError: 'Row' object has no attribute '__len__'", set()),
    ],
)
def test_a_missing_name_is_noticed_unless_it_is_the_languages_own(detail, names):
    assert failing(detail).missing_names == names
