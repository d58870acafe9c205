from support.regress_simulation import Arm, World, flagged
from support.simulation import Clustering

WORLD = World(Clustering(products=0.05, repeats=0.5))


def test_with_no_change_it_seldom_cries_wolf_on_any_metric():
    assert flagged(Arm(0.2), Arm(0.2), WORLD, trials=300)["any"] < 0.05


def test_it_mostly_flags_recall_that_halves_and_the_other_metrics_too():
    shares = flagged(Arm(0.2), Arm(0.1, false_alarms=3, cost=7), WORLD, trials=150)
    assert min(shares["recall"], shares["false-alarms"], shares["cost"]) > 0.8
