import shutil

import pytest

from escapes.database.query import query
from escapes.errors import InputError
from escapes.records.results import Results
from escapes.score.regress import Question, regress
from escapes.workspace.files import read_record
from escapes.workspace.runs import transcript_file
from support.cases import FILES, NOTES, broken, near, reports, site
from support.cli import escapes
from support.history import History

QUIET = {"files": {"c.js": "[].fill()\n"}, "negative": True, "near_misses": [near("c.js", "fill")]}


def test_the_unit_is_a_file_and_a_bare_symbol(suite):
    suite.write()
    sites = [site(f"elsewhere{number}.js", "fill") for number in range(10)]
    sites += [site("/product/a.js", "RD.fill()", patch="the patch"), site("./a.js", "paint.fill")]
    sites += [site("b.js", "Fill"), site("b.js", None), site("c.js", "Array.fill"), {"title": "Somewhere"}]
    suite.configure(mine={"command": reports(*sites)})
    suite.run("mine")
    [block] = suite.score()
    assert (block.caught, block.false_alarms, block.unjudged) == (1, 1, 13)
    assert (block.precision, block.recall, block.clean_share) == (0.5, 0.5, None)
    judged = query(
        suite.workspace, "SELECT file, symbol, verdict, patch FROM case_sites WHERE why IS NOT NULL"
    )
    assert [tuple(row.values()) for row in judged] == [
        ("a.js", "fill", "caught", "the patch"),
        ("a.js", "line", "avoided", None),
        ("b.js", "fill", "missed", None),
        ("c.js", "fill", "false-alarm", None),
    ]


def test_only_a_finished_silence_is_clean(suite):
    suite.write(**QUIET)
    arms = {"silent": reports(), "strays": reports(site("c.js", "other")), "dies": "exit 3", "mute": "true"}
    suite.configure(**{name: {"command": command} for name, command in arms.items()})
    for name in arms:
        suite.run(name)
    scores = {block.arm: (block.clean_share, block.precision, block.unjudged) for block in suite.score()}
    assert scores == {
        "silent": (1, None, 0),
        "strays": (0, None, 1),
        "dies": (0, None, 0),
        "mute": (0, None, 0),
    }


def test_an_arm_gets_the_tree_and_the_notes_and_nothing_of_the_labels(suite):
    folder = suite.write("telling-name")
    (folder / "tree/node_modules").mkdir()
    (folder / "tree/node_modules/left.js").touch()
    suite.configure(mine={"command": "cat; env; ls -R; git log; find / -name case.toml -o -name first.json"})
    seen = transcript_file(suite.workspace, *suite.run("mine")).read_text()
    assert NOTES in seen and "paint from version 1.0.0 to 2.0.0" in seen and "b.js" in seen
    assert not [word for word in ("telling-name", "case.toml", "first.json", "left.js") if word in seen]
    suite.configure(spy={"command": "true", "mounts": [str(folder)]})
    with pytest.raises(InputError, match="the labelled cases"):
        suite.run("spy")


def test_the_command_line_scores_grep_with_fixtures_and_real_apart(suite, tmp_path):
    suite.write()
    suite.write("quiet", **QUIET)
    commit = History(tmp_path / "clones/acme/tool").commit(FILES)
    suite.write("tool", repo="acme/tool", commit=commit, near_misses=[], labelled_by={"kind": "person"})
    arguments = ["--cases", suite.folder, "--clones", tmp_path / "clones", "--repeats", 2]
    escapes(suite.root, "run", "--arm", "grep", "--label", "first", *arguments)
    lines = [
        " ".join(line.split())
        for line in escapes(suite.root, "score", "--label", "first").stdout.splitlines()
    ]
    assert [line for line in lines if line.startswith(("Labelled", "grep "))] == [
        "Labelled cases: fixtures (cases: 2, model-labelled)",
        *(f"grep {repeat} 40.0% 100.0% 0.0% 1 2/2 3/3 0/1 $0.00" for repeat in ("mean", 1, 2)),
        "Labelled cases: real repositories (cases: 1, person-labelled)",
        *(f"grep {repeat} 100.0% 100.0% - 3 2/2 0/0 0/0 $0.00" for repeat in ("mean", 1, 2)),
    ]
    fixtures, real = read_record(suite.workspace.results, Results).cases
    assert (fixtures.precision, len(fixtures.repeats), real.unjudged) == (0.4, 2, 3)
    # Saying the same twice is no more evidence than five units.
    assert fixtures.precision_low < 0.12 and fixtures.precision_high > 0.76
    refused = escapes(suite.root, "run", "--arm", "grep", "--label", "first", expect=2)
    assert "give --cases DIR" in refused.stderr


def test_a_missing_run_leaves_no_share_until_it_is_made(suite):
    suite.write()
    suite.write("quiet", **QUIET)
    suite.run(only=["app"])
    [block] = suite.score()
    assert (block.complete, block.cases, block.precision, block.recall) == (False, 2, None, None)
    assert [outcome.name for outcome in block.outcomes if outcome.gap] == ["quiet"]
    shutil.rmtree(suite.folder / "quiet")
    suite.run()
    [block] = suite.score()
    assert (block.complete, block.cases, block.recall) == (True, 1, 1)


def test_new_labels_rescore_a_run_and_new_notes_replace_it(suite):
    suite.write()
    [first] = suite.run()
    suite.write(breaks=[broken("c.js", "refill")], near_misses=[])
    assert suite.run() == [first]
    assert suite.score()[0].recall == 0
    suite.write(breaks=[broken("c.js", "refill")], near_misses=[], notes="`refill` was removed.")
    assert suite.run() != [first]
    assert [(block.recall, block.unjudged) for block in suite.score()] == [(1, 0)]


def test_regress_sees_an_arm_that_starts_to_cry_wolf(suite):
    for number in range(8):
        suite.write(f"quiet{number}", **QUIET)
    suite.configure(mine={"command": reports()})
    suite.run("mine", "before", repeats=2)
    suite.configure(mine={"command": reports(site("c.js", "fill"))})
    suite.run("mine", "after", repeats=2)
    assert regress(suite.workspace, Question("after", "before")).verdict == "no-regression"
    worse = regress(suite.workspace, Question("before", "after"))
    assert worse.verdict == "regression" and "clean-share is worse" in " ".join(worse.reasons)
