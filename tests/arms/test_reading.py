import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from escapes.arms.reading.answer_text import Unreadable
from escapes.arms.reading.reader import read_findings

FILES = {"setup.py", "utils.py", "tool/setup.py", "tool/a b.py", "tool/main.py", "100%25.py"}


def finding(number, **fields):
    return {"id": f"b{number}", "title": f"Bug {number}", "failure": "It {fails}."} | fields


def answer(*findings):
    return json.dumps({"findings": findings}, indent=1)


def result(uri, base=None, **fields):
    place = {"artifactLocation": {"uri": uri, "uriBaseId": base}, "region": {"startLine": 3}}
    return {"ruleId": "R1", "message": {"text": "Wrong"}, "locations": [{"physicalLocation": place}]} | fields


def sarif(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"results": results} | run]})


def read(text, unlimited=False):
    return read_findings(text, FILES, unlimited=unlimited)


def ids(reading):
    return [each.id for each in reading.findings]


TWO = answer(finding(1), finding(2))


@pytest.mark.parametrize(
    "text",
    [
        TWO,
        f'I set {{"debug": true}} and read a[0] {{}}.\n```json\n{TWO}\n```\nDone {{"oops',
        f"A draft: {answer(finding(7), finding(8), finding(9))}\nThe answer: {TWO}",
        json.dumps([finding(1), finding(2)]),
        f"{json.dumps(finding(1))}\n{json.dumps(finding(2))}\n",
        TWO.replace("It {", "It\n{"),
    ],
)
def test_findings_are_read_wherever_they_stand(text):
    reading = read(text)
    assert (ids(reading), reading.problems) == (["b1", "b2"], [])


@pytest.mark.parametrize("text", ["[]", answer(), f"Nothing found: {answer()}", sarif()])
def test_an_empty_list_is_an_answer(text):
    assert read(text).findings == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        "No bugs.",
        '{"results": []}',
        '{"findings": [{"id": "b1", "tit',
        answer("a bug", {"id": "b2"}),
        '{"runs": [1]}',
        '{"version": "1.0.0", "runs": []}',
        '{"a":' * 100_000,
        sarif(invocations=[{"executionSuccessful": False}]),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_is_never_zero_findings(text):
    with pytest.raises(Unreadable):
        read(text)


def test_only_the_first_ten_count_and_a_malformed_one_costs_its_own_place():
    text = answer(finding(1), {"id": "b2", "title": 5}, *map(finding, range(3, 13)))
    reading = read(text)
    assert ids(reading) == [f"b{number}" for number in (1, *range(3, 11))]
    assert "finding 2 is left out" in reading.problems[0]
    assert "first 10 of its 12" in reading.problems[1]
    assert len(read(text, unlimited=True).findings) == 11


@pytest.mark.parametrize(
    ("damage", "left"),
    [(lambda text: text.replace("Bug 2", 'Bug "2"'), ["b1", "b3"]), (lambda text: text[:-20], ["b1", "b2"])],
)
def test_broken_json_loses_only_the_finding_that_it_is_in(damage, left):
    reading = read(damage(answer(finding(1), finding(2), finding(3))))
    assert ids(reading) == left
    assert "not valid JSON" in reading.problems[0]


def test_an_unusable_optional_field_is_dropped_and_reported():
    reading = read(answer(finding(1, reproduction={"files": {"a": "b"}}, location={"path": "utils.py"})))
    assert (reading.findings[0].reproduction, reading.findings[0].location.path) == (None, "utils.py")
    assert "without its reproduction" in reading.problems[0]


def test_missing_and_repeated_ids_become_unique_without_taking_a_given_one():
    given_ids = [None, "f1", "x", "x", 7, "x-4"]
    reading = read(answer(*(finding(0, id=each) for each in given_ids)))
    assert ids(reading) == ["f1-1", "f1", "x", "x-4-4", "7", "x-4"]


@pytest.mark.parametrize("files", [{"r.py": "x\n"}, [{"path": "r.py", "content": "x\n"}]])
def test_reproduction_files_are_a_map_or_a_list(files):
    reading = read(answer(finding(1, reproduction={"command": "python r.py", "files": files, "setup": None})))
    assert reading.findings[0].reproduction.files == {"r.py": "x\n"}


@pytest.mark.parametrize(
    "location",
    [
        "tool/main.py:12",
        "tool/main.py#L12-L14",
        {"path": "./tool/main.py", "line": "12-14"},
        {"path": "/product/tool/main.py", "line": [12, 14]},
        {"file": "C:\\code\\tool\\main.py", "line": 12},
    ],
)
def test_locations_are_made_relative_to_the_product(location):
    found = read(answer(finding(1, location=location))).findings[0].location
    assert (found.path, found.line) == ("tool/main.py", 12)


BASES = {"SRC": {"uri": "tool/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///ci/tool/"}}


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (sarif(result("file:///ci/tool/tool/a%20b.py")), "tool/a b.py"),
        (sarif(result("file://localhost/ci/utils.py")), "utils.py"),
        (sarif(result("file:///c%3A/ci/tool/main.py")), "tool/main.py"),
        (sarif(result("100%25.py")), "100%25.py"),
        (sarif(result("tool/main.py", "%SRCROOT%")), "tool/main.py"),
        (sarif(result("setup.py", "SRC"), originalUriBaseIds=BASES), "tool/setup.py"),
        (sarif(result("setup.py", "ROOT"), originalUriBaseIds=BASES), "setup.py"),
    ],
)
def test_sarif_uris_are_resolved(text, path):
    [hit] = read(text).findings
    assert (hit.title, hit.location.path, hit.location.line, hit.files) == ("R1: Wrong", path, 3, [path])


def test_the_checkout_is_where_most_paths_agree_so_lookalikes_are_not_taken_for_its_files():
    uris = ["/ci/tool/setup.py", "/ci/tool/tool/main.py", "/usr/lib/other/utils.py"]
    reading = read(sarif(*map(result, uris)))
    assert [hit.location.path for hit in reading.findings] == ["setup.py", "tool/main.py", uris[2]]
    assert uris[2] in reading.problems[0]


def test_sarif_results_may_refer_to_the_tables_of_their_run():
    rules = [{"id": "R9", "messageStrings": {"m": {"text": "{0} is unset"}}}]
    place = {"physicalLocation": {"artifactLocation": {"index": 0}}}
    text = sarif(
        {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, "locations": [place]},
        result("setup.py", kind="pass"),
        result("setup.py", suppressions=[{"kind": "inSource"}]),
        {"message": 3},
        tool={"driver": {"rules": rules}},
        artifacts=[{"location": {"uri": "utils.py"}}],
    )
    reading = read(text)
    assert [(hit.title, hit.location.path) for hit in reading.findings] == [("R9: x is unset", "utils.py")]
    assert "finding 2 is left out" in reading.problems[0]


KEYS = (
    "id title failure steps files location path line reproduction command content message text uri locations"
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", " ", "a:1", "/", "\ud800", "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(KEYS.split()), VALUES)
def test_no_value_in_one_finding_loses_another(key, value):
    for text in (
        answer(finding(1) | {key: value}, finding(2)),
        sarif(result("a") | {key: value}, result("a")),
    ):
        findings = read(text).findings
        assert findings[-1].title in ("Bug 2", "R1: Wrong")
        assert all(json.loads(each.canonical()) for each in findings)


def test_a_misspelt_key_or_a_line_that_is_no_number_is_reported():
    finding = {
        "title": "A",
        "reproducton": {},
        "severity": "low",
        "location": {"path": "a.py", "line": "n/a"},
    }
    assert read_findings(json.dumps([finding]), {"a.py"}, unlimited=False).problems == [
        "finding 1 has the key 'reproducton', which is not read: it may mean `reproduction`",
        "finding 1 is kept without its line, which is no number from 1",
    ]


def test_a_finding_past_the_size_limit_is_left_out_and_half_an_emoji_is_not():
    findings = [{"title": "A", "failure": "x" * 1_000_000}, {"title": "B \ud83d"}]
    reading = read_findings(json.dumps(findings), set(), unlimited=False)
    assert [finding.title[0] for finding in reading.findings] == ["B"]
    assert reading.problems == ["finding 1 is left out: it is over the limit of 1,000,000 characters"]
