"""Thousands of trials, so the runs are simulated."""

import itertools
import random
from types import SimpleNamespace

import pytest

from escapes.match import experiment, later
from escapes.match.executed import Target, try_reproduction
from escapes.records.findings import Reproduction
from escapes.records.matching import Execution
from support.workspaces import make_entry

ENTRIES = [make_entry(number=number) for number in range(1, 13)]
TARGET = Target("scanned", ENTRIES, [], "newest")


@pytest.fixture(autouse=True)
def no_help_from_controls(monkeypatch):
    monkeypatch.setattr(experiment.Experiment, "objection", lambda *_: None)
    monkeypatch.setattr(experiment.Experiment, "fails_in_the_product", lambda *_: True)
    monkeypatch.setattr(later, "_line", lambda _, start, end: [start, end])


def trial(passes):
    def run(_, tree, *__, **___):
        code = int(not passes(tree.commit))
        return Execution(commit=tree.commit, purpose="", command="", exit_code=code, output="")

    return try_reproduction(SimpleNamespace(run=run, clone=None), TARGET, Reproduction(command="x")).trial


def test_a_steady_flip_is_credited():
    assert trial(lambda commit: commit == ENTRIES[7].fix_sha).mended_by == ENTRIES[7].fix_sha


@pytest.mark.parametrize("steady_when_scanned", [False, True])
def test_a_coin_gets_a_verdict_less_than_once_in_a_thousand(steady_when_scanned):
    coin = random.Random(1)

    def passes(commit):
        return coin.random() < 0.5 and not (steady_when_scanned and commit == "scanned")

    trials = [trial(passes) for _ in range(8000 if steady_when_scanned else 4000)]
    decided = sum(bool(each.mended_by) or each.result == "passes" for each in trials)
    assert decided < len(trials) / 1000


@pytest.mark.parametrize("period", [2, 3, 4])
def test_no_pattern_of_turns_is_credited(period):
    for pattern in itertools.product([False, True], repeat=period):
        turns = itertools.cycle(pattern)
        result = trial(lambda _, turns=turns: next(turns))
        assert result.mended_by is None
        assert (result.result == "passes") == all(pattern)
