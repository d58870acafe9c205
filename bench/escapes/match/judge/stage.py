"""Putting a label's pairs to the judge. Only votes that are not yet stored are asked for."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from escapes.gateway.budget import Budget
from escapes.gateway.models import Models
from escapes.git.repo import Repo
from escapes.match.judge.ballots import Seat, judge_terms, panel_file, panel_of, seats, votes_folder
from escapes.match.judge.question import question
from escapes.match.judge.voting import Poll
from escapes.match.pairs import matched_runs, not_matched
from escapes.match.review.rulings import load_rulings
from escapes.match.settle import settle_label
from escapes.match.texts import fix_text
from escapes.records.judgement import Panel
from escapes.records.matching import Vote
from escapes.workspace.files import write_record
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked
from escapes.workspace.seal import load_set


@dataclass(frozen=True)
class Sitting:
    stored: int
    """Votes that had been paid for before."""
    cast: int
    missing: int
    usd: float
    cap_usd: float
    stopped: str
    """Why it ended early, if it did."""

    def summary(self) -> str:
        text = (
            f"The judge cast {self.cast} votes for ${self.usd:.2f} of its ${self.cap_usd:.2f}; "
            f"{self.stored} were already stored"
        )
        cause = f": {self.stopped}" if self.stopped else ""
        return f"{text}, and {self.missing} are missing{cause}." if self.missing else f"{text}."


class _Turn(NamedTuple):
    """The cap goes first to the pairs that a score waits for, and last to those that failed before."""

    only_tests_the_judge: bool
    has_failed: bool
    model: str


def judge_label(
    workspace: Workspace,
    label: str,
    cap_usd: float | None = None,
    model_env: Path | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Sitting:
    """`progress` is told after each vote how many there are to ask for."""
    settings, cap_usd = judge_terms(workspace, cap_usd)
    panel, poll = panel_of(settings), Poll(Budget(_new_ledger(workspace, label), cap_usd), settings)
    fixes: dict[str, str] = {}

    def asked(seat: Seat) -> str:
        if (entry := seat.pair.entry).id not in fixes:
            fixes[entry.id] = fix_text(Repo(workspace.clone(entry.product)), entry)
        return question(entry.issue.user_words, fixes[entry.id], seat.pair.finding)

    def take(seat: Seat, vote: Vote) -> None:
        seat.store(vote)
        progress(len(free))

    # Held throughout, so that a second command waits for these votes and does not pay for them too.
    with locked(votes_folder(workspace)):
        needed = _seats(workspace, label, panel)
        free = sorted((each for each in needed if not each[1].is_taken), key=lambda each: each[0])
        # Only what is still to be asked needs a key and a price.
        models = Models.load(workspace, model_env)
        judges = {name: models.get(name) for name in {seat.model for _, seat in free}}
        write_record(panel_file(workspace, label), panel)
        for (*_, name), group in groupby(free, key=lambda each: each[0]):
            poll.ask(judges[name], [seat for _, seat in group], asked, take)
    settle_label(workspace, label)
    cast = sum(seat.is_taken for _, seat in free)
    return Sitting(len(needed) - len(free), cast, len(free) - cast, poll.usd, cap_usd, poll.stopped)


def _seats(workspace: Workspace, label: str, panel: Panel) -> list[tuple[_Turn, Seat]]:
    """Each once, however many runs have its pair."""
    rulings, runs = load_rulings(workspace), 0
    found: dict[Path, tuple[_Turn, Seat]] = {}
    for run in matched_runs(workspace, load_set(workspace), label):
        runs += 1
        for pair in run.shortlist(panel.shortlist):
            only_tests = pair.executed is not None or pair.key in rulings
            for seat in seats(workspace, panel, pair):
                if seat.path not in found or not only_tests:
                    found[seat.path] = _Turn(only_tests, seat.has_failed, seat.model), seat
    if not runs:
        raise not_matched(workspace, label)
    return list(found.values())


def _new_ledger(workspace: Workspace, label: str) -> Path:
    name = f"{datetime.now(UTC):%Y-%m-%dT%H%M%S}-{label}-{uuid.uuid4().hex[:8]}.jsonl"
    return workspace.judgements / "ledgers" / name
