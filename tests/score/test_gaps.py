"""What is missing is never a zero, and never a smaller denominator."""

import pytest

from escapes.score.stage import score_label
from escapes.workspace.runs import findings_file
from support.studies import Study, catch
from support.workspaces import make_entry

APP = {"product": "acme/app"}
CATCH = [catch(1, "acme/app#1")]


def other_findings(study):
    study.catching(1, **APP)
    study.run(hits=1, title="Another", **APP)


def altered_findings(study):
    path = findings_file(study.workspace, study.catching(1, **APP))
    path.write_bytes(path.read_bytes().replace(b"fails", b"works"))


GAPS = [
    ("no-run", "escapes run --arm tool", lambda study: None),
    ("other-commit", "escapes run", lambda study: study.catching(1, commit="d" * 40, **APP)),
    ("fault", "escapes run", lambda study: study.catching(1, status="fault", **APP)),
    ("lost-findings", "restore them", altered_findings),
    ("not-matched", "escapes match --label first", lambda study: study.run(hits=1, **APP)),
    ("stale", "escapes match", other_findings),
    ("stale", "escapes match", lambda study: study.match(study.run(hits=1, **APP), CATCH, set_hash="old")),
    ("undecided", "escapes match", lambda study: study.match(study.run(hits=1, **APP), incomplete=["no"])),
]


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path, [make_entry(), *(make_entry("acme/app", number) for number in (1, 2, 3))])
    study.catching(1)
    return study


@pytest.mark.parametrize(("kind", "remedy", "arrange"), GAPS)
def test_a_gap_withholds_recall_and_says_what_to_do(study, kind, remedy, arrange):
    arrange(study)
    study.catching(arm="whole")
    study.catching(arm="whole", **APP)
    scores = score_label(study.workspace, "first")
    whole, block = scores.blocks
    assert (scores.complete, block.complete, whole.complete) == (False, False, True)
    assert (block.recall, block.low, block.high, block.rank, block.usd_per_catch) == (None,) * 5
    assert (block.bugs, block.caught, block.undecided, block.at_least, block.at_most) == (4, 1, 3, 0.25, 1)
    assert [(gap.product, gap.kind) for gap in block.gaps] == [("acme/app", kind)]
    assert remedy in block.gaps[0].remedy
    by_product = {part.value: part.recall for part in block.breakdowns if part.dimension == "product"}
    assert by_product == {"acme/app": None, "acme/tool": 1}
    assert block.differences == whole.differences == []


def test_a_repeat_that_is_skipped_or_partial_is_a_gap(study):
    study.catching(**APP)
    study.catching(1, repeat=3, source="imported")
    (block,) = score_label(study.workspace, "first").blocks
    assert [(gap.product, gap.repeat) for gap in block.gaps] == [
        ("acme/app", 2),
        ("acme/app", 3),
        ("acme/tool", 2),
    ]
    assert [repeat.recall for repeat in block.repeats] == [0.25, None, None]
    assert "escapes import FILE --arm tool --product acme/app --repeat 2" in block.gaps[0].remedy


def test_a_catch_stands_though_the_rest_of_its_run_is_undecided(study):
    study.match(study.run(hits=2, **APP), CATCH, incomplete=["The judge reached its cap."])
    (block,) = score_label(study.workspace, "first").blocks
    assert (block.recall, block.at_least, block.gaps[0].why) == (None, 0.5, "The judge reached its cap.")
