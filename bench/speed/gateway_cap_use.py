"""How much of a $10 cap an agent that never finishes gets to spend: simulated, and the real programs."""

import random
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.agent_simulation import SUMMARY_TOKENS, step, work_until_stopped
from support.model_server import ModelServer, Reply, answer, shell
from support.scans import Scans

CAP = 10
SEEDS = range(3)
MODELS = [
    ("messages", "claude-opus-5-6"),
    ("messages", "claude-sonnet-5-6"),
    ("responses", "gpt-6.3-astra"),
    ("responses", "gpt-5.5"),
]


def real_program(arm, server, folder, seed, compacts):
    chance = random.Random(seed)

    def script(request):
        if request.is_compaction:
            return Reply(f"<summary>{'s' * 4 * SUMMARY_TOKENS}</summary>")
        if request.is_last_call:
            return answer({"findings": [{"title": "A bug"}]}, output_tokens=SUMMARY_TOKENS)
        said, result = step(chance)
        return shell(f"yes {chance.random()} | head -c {result} # {'c' * 4 * min(said, request.limit // 2)}")

    scans = Scans(folder, {"tool.py": "print(1)\n"})
    scans.configure(arm, cap_usd=CAP, early_compaction=compacts)
    server.write_env(scans.root / "model.env")
    server.start_again(script)
    [run] = scans.run(arm)
    assert (run.status, run.hits) == ("capped", 1), run


def main(names):
    agents = {model: partial(work_until_stopped, api=api, model=model, cap=CAP) for api, model in MODELS}
    agents |= {arm: partial(real_program, arm) for arm in ("claude-code", "codex")}
    print("agent | compacts early | mean share used | least | most")
    with ModelServer([]) as server:
        for compacts in (True, False):
            for name in names or agents:
                used = []
                for seed in SEEDS:
                    with tempfile.TemporaryDirectory() as folder:
                        agents[name](server, Path(folder), seed=seed, compacts=compacts)
                    used.append(server.bill / CAP)
                shares = (statistics.mean(used), min(used), max(used))
                print(name, compacts, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
