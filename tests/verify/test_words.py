"""The user's words, without the boilerplate of the repository's templates."""

import pytest

from escapes.verify.templates import Templates
from escapes.verify.words import user_words
from support.projects import Project, make_issue

TEMPLATE = """\
---
name: Bug
---
**Describe the bug**
A clear description of what the bug is.

**To reproduce**
```sh
# your command here
```

- [ ] I searched for duplicates

**Expected**
Say what you expected.
"""
FORM = """\
body:
  - type: textarea
    attributes: {label: Steps, value: "1. Do this"}
  - type: input
    attributes: {label: OS, placeholder: Linux}
  - type: checkboxes
    attributes: {options: [{label: I read the manual}]}
"""


def words_with(tmp_path, files, body, at="2025-07-01"):
    project = Project(tmp_path)
    fix = project.fix(at="2025-06-02")
    project.commit(files, at=at)
    entry = project.entry(project.change(fix, how_linked=["closing-commit"]), title="Title", body=body)
    return entry.issue.user_words


@pytest.mark.parametrize("path", [".github/ISSUE_TEMPLATE/bug.md", "docs/issue_template.md"])
def test_a_template_leaves_only_the_answers(tmp_path, path):
    body = TEMPLATE.split("---\n")[2].replace("bug is.", "bug is.\nOne short.").replace("[ ]", "[x]") + "Six."
    words = words_with(tmp_path, {path: TEMPLATE}, body.replace("\n", "\r\n"))
    assert words == "Title\n\nOne short.\n\n**Expected**\nSix."


def test_a_form_leaves_only_the_answers_even_one_equal_to_its_placeholder(tmp_path):
    body = "### Steps\n\n1. Do this\nAdd up.\n\n### Logs\n\n_No response_\n\n### OS\n\nLinux\n\n"
    forms = {".github/ISSUE_TEMPLATE/bug.yml": FORM, ".github/ISSUE_TEMPLATE/broken.yml": "body: [{"}
    words = words_with(tmp_path, forms, body + "### Checks\n\n- [X] I read the manual")
    assert words == "Title\n\nAdd up.\n\n### OS\nLinux"


def test_a_later_template_cannot_take_words_away(tmp_path):
    assert (
        words_with(tmp_path, {"ISSUE_TEMPLATE.md": "Short.\n"}, "Short.", at="2026-04-01")
        == "Title\n\nShort."
    )


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("<!-- Read\nthis -->\nIt fails. <!-- really -->", "It fails."),
        ("`<!--` is dropped\n\nfrom the output", None),
        ("```html\n<!-- kept -->\n\n\n# not a heading\n- [ ] nor a box\n```\nSo.", None),
        ("```\nnever closed\n<!-- kept -->", None),
        ("It fails.\n**All my data is gone**", None),
        ("**All my data is gone**\nPlease help.", None),
    ],
)
def test_comments_go_but_code_and_emphasis_stay(body, kept):
    assert user_words(make_issue(title="Title", body=body), Templates()) == f"Title\n\n{kept or body}"
