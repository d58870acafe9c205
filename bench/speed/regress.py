"""How often `regress` cries wolf, and how often it flags a real change, in seeded studies. Unless a row says
otherwise they have 33 products, 235 bugs and three repeats, and one run in twenty crashes."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.regress_simulation import Arm, World, flagged
from support.simulation import Clustering

TRIALS = 500
USUAL = Clustering(products=0.05, repeats=0.5)
WORLDS = {
    "independent bugs": World(Clustering(0, 0)),
    "clustered": World(USUAL),
    "strongly clustered": World(Clustering(0.2, 0.8)),
    "one run in four crashes": World(USUAL, crashes=0.25),
    "two repeats": World(USUAL, repeats=2),
    "one product of 235 bugs": World(Clustering(0, 0.5), crashes=0, sizes=(235,)),
    "one product, one run in four crashes": World(Clustering(0, 0.5), crashes=0.25, sizes=(235,)),
}


def main():
    print("study | any flag, no change | recall 20% to 10% | false alarms 2 to 3 | cost up 25%")
    for name, world in WORLDS.items():
        same = flagged(Arm(0.2), Arm(0.2), world, TRIALS)
        worse = flagged(Arm(0.2), Arm(0.1, false_alarms=3, cost=6.25), world, TRIALS)
        shares = [same["any"], worse["recall"], worse["false-alarms"], worse["cost"]]
        print(name, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
