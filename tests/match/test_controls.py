import pytest

from escapes.match.controls.incidentals import without_incidentals
from escapes.match.controls.weaving import weave
from escapes.match.failures import gist


@pytest.mark.parametrize(
    ("path", "old", "new", "acts_old"),
    [
        ("a.go", "a()\nb()\n", "a()\nc()\n", "a()\nb()\n/*\nc()\n*/\n"),
        ("a.rs", "b(); /* x */\n", "c();", "b(); /* x */\n// c();\n"),
        ("a.lua", "a()\r\n", "a()\r\nc()\r\n", "a()\r\n-- c()\r\n"),
        ("a.rb", "x = <<T\nb\nT\n", "x = <<T\nc\nT\n", "x = <<T\nb\nT\n# x = <<T\n# c\n# T\n"),
        ("run", "#!/bin/sh\na \\\n b\n", "#!/bin/sh\na \\\n c\n", "#!/bin/sh\na \\\n b\n# a \\\n#  c\n"),
        ("a.jsx", "f(<p>\nb\n</p>);\n", "f(<p>\nc\n</p>);\n", "f(<p>\nb\n</p>);\n/*\nf(<p>\nc\n</p>);\n*/\n"),
    ],
)
def test_the_other_side_is_woven_in_only_where_a_comment_has_no_effect(path, old, new, acts_old):
    assert weave(path, old, new)[0] == acts_old


@pytest.mark.parametrize("path", ["a.json", "words.txt", "a.unknown"])
def test_a_file_without_comments_is_not_woven(path):
    assert weave(path, "[1]\n", "[2]\n") is None


@pytest.mark.parametrize(
    ("old", "new", "is_version"),
    [
        ('__version__ = "3.3.0a0"', '__version__ = "3.3.0"', True),
        ("VERSION = (1, 9)", "VERSION = (2, 0)", True),
        ("#define TOOL_VERSION_MINOR 4", "#define TOOL_VERSION_MINOR 5", True),
        ('print("tool 1.2.3-dev")', 'print("tool 1.2.4")', True),
        ("version = 7", "version = 8", True),
        ("if version >= (3, 9):", "if version >= (3, 10):", False),
        ("MAX_PROTOCOL_VERSION = 3", "MAX_PROTOCOL_VERSION = 4", False),
        ("rate = 0.25", "rate = 0.2", False),
        ('host = "10.0.0.1"', 'host = "10.0.0.2"', False),
    ],
)
def test_a_stated_version_is_held_back_and_behaviour_is_not(old, new, is_version):
    assert without_incidentals("a.py", f"{old}\nx\n", f"{new}\ny\n") == f"{old if is_version else new}\ny\n"


def test_an_inline_test_that_the_fix_added_is_held_back():
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn %s() {}\n}\n"
    held = without_incidentals("lib.rs", "fn a() {}\n" + tests % "old", "fn b() {}\n" + tests % "added")
    assert held.split() == ("fn b() {}\n" + tests % "old").split()


def test_one_failure_has_one_gist_whatever_its_frames_and_timings():
    shown = (
        'Traceback\n  File "a.py", line {}, in f\n    {}\nKeyError: {} in /tmp/{}/m.c\nRan in {}s\n'.format
    )
    assert gist(shown(1, "a()", 5, "x", 0.1)) == gist(shown(9, "b()", 5, "y", 2.5))
    assert gist(shown(1, "a()", 5, "x", 0.1)) != gist(shown(1, "a()", 6, "x", 0.1))
