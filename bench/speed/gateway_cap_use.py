"""How much of a $10 cap an agent that never finishes gets to spend, by model and by where it compacts."""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.agent_simulation import COMPACTS_AT_BYTES, work_until_stopped
from support.model_server import ModelServer

CAP = 10
SEEDS = range(3)
MODELS = [
    ("messages", "claude-opus-5-6"),
    ("messages", "claude-sonnet-5-6"),
    ("responses", "gpt-6.3-astra"),
    ("responses", "gpt-5.5"),
]
COMPACTIONS = {"at 165,000 tokens": COMPACTS_AT_BYTES, "never": float("inf")}


def main():
    print("model | compacts | mean share used | least | most | mean before the last call")
    with ModelServer([]) as server:
        for api, model in MODELS:
            for name, size in COMPACTIONS.items():
                used, working = [], []
                for seed in SEEDS:
                    with tempfile.TemporaryDirectory() as folder:
                        _, before = work_until_stopped(server, Path(folder), api, model, CAP, seed, size)
                    used.append(server.bill / CAP)
                    working.append(before / CAP)
                shares = (statistics.mean(used), min(used), max(used), statistics.mean(working))
                print(model, name, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
