"""One seeded round of each fault. bench/speed/faults.py plays many."""

import json

import pytest

from support.faults.rounds import KINDS, play, reference


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = reference(tmp_path_factory.mktemp("faults") / "clean")
    blocks = json.loads("".join(found.outcome))["scores"]
    catches = {block["arm"]: (block["caught"], block["complete"]) for block in blocks}
    assert catches == {"paid": (1, True), "other": (1, True)}
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_a_disturbed_study_ends_as_an_undisturbed_one(tmp_path, clean, kind):
    landed = play(tmp_path / "round", kind, 0, clean)
    assert sum(map(bool, landed.values())) >= 3, landed
