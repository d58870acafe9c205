"""How often the 95% interval holds the true recall, and how often two arms are told apart, in seeded studies
of 33 products, 235 bugs and three repeats."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.simulation import Clustering, coverage, separated

TRIALS = 4000
RECALLS = (0.01, 0.05, 0.2)
PAIRS = ((0.05, 0.05), (0.2, 0.2), (0.2, 0.1))
CLUSTERINGS = [
    Clustering(*pair) for pair in [(0, 0), (0.05, 0), (0.05, 0.5), (0.05, 1), (0.1, 0.5), (0.2, 0.5)]
]


def main():
    columns = ["correlation in a product", "between repeats", *(f"covers {recall:.0%}" for recall in RECALLS)]
    print(*columns, *(f"separates {one:.0%} from {other:.0%}" for one, other in PAIRS), sep=" | ")
    for clustering in CLUSTERINGS:
        shares = [coverage(recall, clustering, TRIALS) for recall in RECALLS]
        shares += [separated(*pair, clustering, TRIALS // 4) for pair in PAIRS]
        print(clustering.products, clustering.repeats, *(f"{share:.1%}" for share in shares), sep=" | ")


if __name__ == "__main__":
    main()
