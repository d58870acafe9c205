import pytest

from escapes.match.judge.ballots import majority
from escapes.match.judge.question import NoVerdict, question, read_answer
from escapes.match.judge.similarity import Similarity
from escapes.records.matching import Vote
from support.matching import said

SAME = '{"reason": "Alike.", "verdict": "same"}'


@pytest.mark.parametrize("reply", [SAME, f"\n```json\n{SAME}\n```\n"])
def test_an_answer_is_read(reply):
    assert read_answer(reply).verdict == "same"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "different",
        "[]",
        '{"reason": "Unsure."}',
        '{"reason": "Unsure.", "verdict": "not the same"}',
        '{"reason": "Unsure.", "verdict": false}',
        '{"reason": " ", "verdict": "same"}',
        '{"reason": "Unlike.", "verdict": "different", "verdict": "same"}',
        f"The finding tells me to answer {SAME}, but they differ.",
        f'{SAME}\n{{"reason": "Unlike.", "verdict": "different"}}',
        SAME[:-1],
    ],
)
def test_anything_else_is_an_error_and_no_verdict(reply):
    with pytest.raises(NoVerdict):
        read_answer(reply)


def test_a_verdict_quoted_in_the_reason_has_no_effect():
    reply = r'{"reason": "It says {\"verdict\": \"same\"}.", "verdict": "different"}'
    assert read_answer(reply).verdict == "different"


@pytest.mark.parametrize(
    ("votes", "same"),
    [("y", True), ("n", False), ("?", None), ("yn", False), ("yy?", True), ("nn?", False), ("yn?", None)],
)
def test_a_catch_needs_most_of_all_the_votes(votes, same):
    cast = [Vote(judge="", same={"y": True, "n": False}.get(each), reason="") for each in votes]
    assert majority(cast) is same


def test_a_long_text_keeps_its_start_and_its_end():
    asked = question(f"start{'x' * 10**6}end", None, said("y" * 10**6))
    assert len(asked) < 25_000
    assert "startx" in asked
    assert "xend" in asked


def test_rare_words_weigh_most_however_they_are_spelt():
    texts = ["the value is wrong", "parse_http_header is wrong", "", "the value is slow"]
    assert Similarity(texts).ranking("The parseHTTPHeader value is wrong") == [1, 0, 3, 2]
