"""Takes a small study through every stage, many times, while killing it, killing its children, filling its
disk and running two commands at once. Each round must end with the hash and scores of an undisturbed one."""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.faults.rounds import KINDS, play, reference
from support.faults.study import STAGES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=f"any of {', '.join(KINDS)}")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1)
    options, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        clean = reference(Path(folder, "clean"))
        print("fault | rounds that held", *STAGES, sep=" | ", flush=True)
        for kind in options.kinds:
            landed, held = Counter(), 0
            for seed in range(options.first_seed, options.first_seed + options.rounds):
                try:
                    landed += play(Path(folder, f"{kind}-{seed}"), [kind] * 3, seed, clean)
                    held += 1
                except (AssertionError, TimeoutError):
                    print(f"{kind}, seed {seed}: {traceback.format_exc()}", file=sys.stderr, flush=True)
            failures += options.rounds - held
            print(kind, f"{held} of {options.rounds}", *(landed[it] for it in STAGES), sep=" | ", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
