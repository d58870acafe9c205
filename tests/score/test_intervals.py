import pytest

from escapes.score.stage import score_label
from support.simulation import Clustering, coverage, separated
from support.studies import Study
from support.workspaces import make_entry

CLUSTERED = Clustering(products=0.05, repeats=0.5)


@pytest.mark.parametrize("recall", [0.01, 0.05, 0.2])
def test_the_interval_holds_the_true_recall_19_times_in_20(recall):
    assert 0.93 <= coverage(recall, CLUSTERED, trials=1500) <= 0.98


def test_equal_arms_are_seldom_separated_and_far_ones_mostly_are():
    assert separated(0.1, 0.1, CLUSTERED, trials=400) < 0.05
    assert separated(0.2, 0.05, CLUSTERED, trials=100) > 0.9


def test_with_one_product_it_is_wilsons_and_identical_repeats_do_not_narrow_it(tmp_path):
    study = Study(tmp_path, [make_entry(number=number) for number in range(1, 11)])
    for arm, catches in {"none": 0, "half": 5, "all": 10}.items():
        study.catching(*range(1, catches + 1), arm=arm)
    for repeat in (1, 2, 3):
        study.catching(1, 2, 3, 4, 5, arm="thrice", repeat=repeat)
    blocks = score_label(study.workspace, "first").blocks
    assert {block.arm: (round(block.low, 4), round(block.high, 4)) for block in blocks} == {
        "none": (0, 0.2775),
        "half": (0.2366, 0.7634),
        "thrice": (0.2366, 0.7634),
        "all": (0.7225, 1),
    }
