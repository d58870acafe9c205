"""A product whose fix has tests, with no dependencies."""

from textwrap import indent

from support.projects import Project, make_issue

TEST = "tests/test_tool.py"
FLIPPING = "self.assertEqual(tool.total([1, 2]), 3)"


def module(*imports, **bodies):
    """A unittest module, with a test for each body."""
    methods = "".join(f"def test_{name}(self):\n{indent(body, '    ')}\n" for name, body in bodies.items())
    heading = f"import {', '.join(['unittest', 'tool', *imports])}\nclass Tool(unittest.TestCase):\n"
    return heading + indent(methods, "    ")


def executed(project: Project, *fixes):
    """The entries of these fixes, one issue each."""
    issues = [make_issue(project.change(fix), number=number) for number, fix in enumerate(fixes, 1)]
    verification = project.verify(*issues, execute=True)
    assert len(verification.entries) == len(fixes), [it.reason for it in verification.candidates]
    return verification.entries
