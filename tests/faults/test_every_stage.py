"""One seeded round, in which every stage meets every fault. bench/speed/faults.py plays many."""

import json

from support.faults.rounds import KINDS, play, reference


def test_a_disturbed_study_ends_as_an_undisturbed_one(tmp_path):
    clean = reference(tmp_path / "clean")
    blocks = json.loads("".join(clean.outcome))["scores"]
    catches = {block["arm"]: (block["caught"], block["complete"]) for block in blocks}
    assert catches == {"paid": (1, True), "other": (1, True)}

    landed = play(tmp_path / "round", KINDS, 0, clean)
    # The second command counts once in each stage. A delayed strike misses a stage that ends first.
    assert sum(landed.values()) >= len(landed) + 5, landed
