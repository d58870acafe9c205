import pytest

from escapes.cli.leaderboard import show_scores
from escapes.database.query import query
from escapes.errors import SealBroken
from escapes.records.results import Results
from escapes.score.stage import score_label
from escapes.workspace.files import read_record
from escapes.workspace.scans import begin_scan, seal_scan
from support.studies import SNAPSHOT_SHA, Study, catch
from support.workspaces import make_entry


def reported(number, moment):
    entry = make_entry(number=number).model_dump()
    return make_entry(number=number, issue=entry["issue"] | {"createdAt": f"2026-{moment}Z"})


# The runs finish at 00:10 on 1 September.
BUGS = [
    reported(*each) for each in enumerate(["09-01T00:10", "09-01T00:11", "09-20T12:00", "10-05T12:00"], 1)
]


def test_a_bug_is_forward_only_if_reported_after_every_repeat_that_we_ran(tmp_path):
    study = Study(tmp_path, BUGS)
    study.catching(1, 2)
    study.catching(1, 2, 3, arm="brought", source="imported")
    study.catching(3, 4, arm="twice")
    study.catching(3, arm="twice", repeat=2, finished_at="2026-10-01T00:00:00Z")
    study.catching(mode="pre-fix", commit=BUGS[3].pre_fix_sha, arm="hinted")
    blocks = {block.arm: block for block in score_label(study.workspace, "first").blocks}
    days = {
        arm: [(f"{day.day:%m-%d}", day.caught, day.bugs) for day in block.forward_by_day]
        for arm, block in blocks.items()
    }
    assert days == {
        "tool": [("09-01", 1, 1), ("09-20", 1, 2), ("10-05", 1, 3)],
        "twice": [("10-05", 0.5, 1)],
        "brought": [],
        "hinted": [],
    }
    assert [cell.forward for cell in blocks["tool"].outcomes] == [False, True, True, True]
    assert (blocks["tool"].recall, any(block.forward for block in blocks.values())) == (0.5, False)


def test_stored_findings_are_scored_against_each_dated_set(tmp_path, capsys):
    label = "scan-2026-09-01"
    ordinary = Study(tmp_path, BUGS)
    ordinary.catching(1)
    run = ordinary.run(hits=1, label=label)
    for day, bugs in {"2026-09-30": BUGS[1:3], "2026-10-31": BUGS[1:]}.items():
        study = Study(tmp_path, bugs, name=f"{label}@{day}", until=day)
        study.match(run, [catch(1, "acme/tool#2")])
        scores = score_label(study.workspace, label)
    results = read_record(study.workspace.results, Results)
    (trend,) = [each for each in results.forward_trends if each.label == label]
    assert [(f"{each.until:%m}", each.caught, each.bugs) for each in trend.sets] == [
        ("09", 1, 2),
        ("10", 1, 3),
    ]
    assert [block.forward for block in results.blocks] == [True, True]
    assert [row["complete"] for row in query(study.workspace, "FROM leaderboard")] == [True] * 3
    show_scores(scores)
    printed = " ".join(capsys.readouterr().out.split())
    assert "1 tool forward 1/3 33.3%" in printed
    assert f"tool {label}@2026-09-30 1/2 50.0%" in printed


def test_a_scan_whose_times_were_altered_has_no_scores_anywhere(tmp_path):
    label = "scan-2026-09-01"
    ordinary = Study(tmp_path, BUGS)
    begin_scan(ordinary.workspace, label, lambda: {"acme/tool": SNAPSHOT_SHA})
    study = Study(tmp_path, BUGS, name=f"{label}@2026-10-31")
    study.catching(2, label=label)
    seal_scan(study.workspace, label)
    assert len(query(ordinary.workspace, "FROM forward_by_set")) == 1
    study.catching(2, label=label, finished_at="2026-08-01T00:00:00Z")
    assert query(ordinary.workspace, "FROM forward_by_set") == []
    with pytest.raises(SealBroken, match="scan"):
        score_label(study.workspace, label)
