"""Measures a workspace's judge on the corpus's labelled pairs, with the prompt that scoring uses.

python bench/speed/judge.py WORKSPACE --cap-usd X [--pairs N] [--model-env FILE]

It spends real money, up to the cap. These pairs have no fix, so the judge sees less than it does in scoring.
"""

import argparse
import gzip
import json
import random
import sys
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

import settings

from escapes.errors import EscapesError
from escapes.gateway.budget import Budget
from escapes.gateway.models import Models
from escapes.match.judge.ballots import judge_terms, majority, panel_of
from escapes.match.judge.question import question
from escapes.match.judge.voting import Poll
from escapes.records.findings import Finding
from escapes.records.matching import Vote
from escapes.workspace.layout import Workspace

Row = dict[str, Any]


def main(workspace: Workspace, cap_usd: float, count: int | None, model_env: Path | None) -> int:
    with gzip.open(settings.corpus() / "labels" / "same-failure.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    random.Random(0).shuffle(rows)  # so that a sample, or what a cap allows, is a fair one
    rows = rows[:count]
    judge, cap_usd = judge_terms(workspace, cap_usd)
    panel, models = panel_of(judge), Models.load(workspace, model_env)
    poll = Poll(
        Budget(workspace.judgements / "ledgers" / f"benchmark-{uuid.uuid4().hex}.jsonl", cap_usd), judge
    )
    votes: dict[int, list[Vote]] = defaultdict(list)
    turns = [at for at in range(len(rows)) for _ in range(panel.votes)]
    for model in [models.get(name) for name in panel.models]:
        poll.ask(model, turns, lambda at: asked(rows[at]), lambda at, vote: votes[at].append(vote))

    unasked = [Vote(judge="", same=None, reason="")] * (panel.votes * len(panel.models))
    verdicts = [majority(votes[at] + unasked[len(votes[at]) :]) for at in range(len(rows))]
    print(
        f"{'Labelled by':12} {'Agrees':>16} {'Finds the same':>16} {'Credits a miss':>16} {'Undecided':>10}"
    )
    for source in sorted({row["labelled_by"] for row in rows}):
        report(
            source,
            [
                (row["same"], said)
                for row, said in zip(rows, verdicts, strict=True)
                if row["labelled_by"] == source
            ],
        )
    print(f"{', '.join(panel.models)}: ${poll.usd:.2f}", poll.stopped and f"(stopped: {poll.stopped})")
    return int(None in verdicts)


def asked(row: Row) -> str:
    title, _, failure = row["finding"].partition("\n")
    return question(row["report"], None, Finding(id="", title=title, failure=failure))


def report(source: str, pairs: list[tuple[bool, bool | None]]) -> None:
    decided = [(truth, said) for truth, said in pairs if said is not None]
    shares = (
        [truth == said for truth, said in decided],
        [said for truth, said in decided if truth],
        [said for truth, said in decided if not truth],
    )
    cells = (f"{sum(each)}/{len(each)} {sum(each) / len(each):4.0%}" if each else "-" for each in shares)
    print(f"{source:12}", *(f"{cell:>16}" for cell in cells), f"{len(pairs) - len(decided):>10}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workspace", type=Path, help="a folder whose escapes.toml has a [judge] table")
    parser.add_argument("--cap-usd", type=float, required=True)
    parser.add_argument("--pairs", type=int, help="only a sample of this size")
    parser.add_argument("--model-env", type=Path)
    given = parser.parse_args()
    try:
        sys.exit(main(Workspace.open(given.workspace), given.cap_usd, given.pairs, given.model_env))
    except EscapesError as error:
        sys.exit(str(error))
