import pytest

from escapes.mine.keywords import Keywords

KEYWORDS = Keywords("github.com", {"acme/tool", "old/name"})
URL = "https://github.com/acme/tool/issues"


def fixed(text, **options):
    return sorted(number for number, fixes in KEYWORDS.claims(text, **options).items() if fixes)


@pytest.mark.parametrize(
    "text",
    [
        "Fixes #1",
        "Fixes: #1",
        "CLOSED #1.",
        "resolve GH-1",
        "Fixes Acme/Tool#1",
        "Fixes old/name#1",
        f"Closes {URL}/1",
        f"Closes <{URL}/1>",
        f"Closes {URL}/1#issuecomment-22",
        f"Closes [the crash]({URL}/1)",
        "**Fixes** #1",
        "* fixes issue #1",
        "fix(#1): stop the crash",
        "This change fixes\r\n#1 at last",
        "<!-- Say which issue this closes -->\nFixes #1",
        "Fixes <!-- number --> #1",
        "<details>\nFixes #1\n</details>",
        "```\ncode\n```\nFixes #1",
        "A stray ` and then\n\nfixes #1",
        "Fixes other/repo#2, #1",
    ],
)
def test_a_claim_is_read_however_it_is_written(text):
    assert fixed(text) == [1]


@pytest.mark.parametrize("text", ["Fixes #1, fixes #2", "Fixes #1 and #2", f"Closes #1, {URL}/2"])
def test_one_text_can_fix_two_issues(text):
    assert fixed(text) == [1, 2]


@pytest.mark.parametrize("is_commit", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Write `Fixes #1` here",
        "Fixes `x` #1",
        "```\nFixes #1\n```",
        "~~~\nFixes #1",
        "<!-- For example: Fixes #1 -->",
        "Text <!-- Fixes #1 --> text",
        "<!--\n\nFixes #1\n\n-->",
        "<pre>Fixes #1</pre>",
        "Use <code>Fixes #1</code>",
        "Fixes other/repo#1",
        "Fixes acme/tool-two#1",
        "Fixes https://github.com/other/repo/issues/1",
        "Fixes https://example.org/acme/tool/issues/1",
        "Fixes [#1](https://github.com/other/repo/issues/1)",
        "Fixes [#1](https://bugs.example.org/1)",
        '<li>Fixes <a href="https://github.com/other/repo/issues/1">#1</a></li>',
        "Fixes #1abc",
        "Prefixes #1",
        "A small fix\n\n#1 is related",
        "See #1",
        "This does not fix #1",
        "This doesn't fully resolve #1",
    ],
)
def test_what_only_looks_like_a_claim_is_not_one(text, is_commit):
    assert fixed(text, is_commit=is_commit) == []


def test_an_indent_is_code_in_a_description_but_not_in_a_commit_message():
    text = "Squashed commit of the following:\n\n    Fixes #1\n"
    assert (fixed(text), fixed(text, is_commit=True)) == ([], [1])
