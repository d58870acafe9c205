"""Stored votes, and what a panel's votes add up to. Reading them costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from escapes.errors import InputError
from escapes.match.judge.question import prompt_hash
from escapes.match.pairs import Pair
from escapes.records.base import digest
from escapes.records.judge_settings import JudgeSettings
from escapes.records.judgement import Ballot, Panel
from escapes.records.matching import Vote
from escapes.workspace.files import read_record, write_record
from escapes.workspace.layout import CONFIG_FILE, Workspace, folder_name

NOT_ASKED = "it has not been asked, or its cap ran out"


@dataclass(frozen=True)
class Seat:
    """The place of one vote on one pair."""

    pair: Pair
    model: str
    path: Path

    @property
    def is_taken(self) -> bool:
        return self.path.exists()

    @property
    def has_failed(self) -> bool:
        return self._failure.exists()

    def vote(self) -> Vote:
        for path in (self.path, self._failure):
            if path.exists():
                ballot = read_record(path, Ballot)
                return Vote(judge=ballot.judge, same=ballot.same, reason=ballot.reason)
        return Vote(judge=self.model, same=None, reason=NOT_ASKED)

    def store(self, vote: Vote) -> None:
        """A failure is kept to be shown, and leaves the seat free."""
        said, entry_id = self.pair.key
        ballot = Ballot(**dict(vote), entry_id=entry_id, finding_hash=said, cast_at=datetime.now(UTC))
        write_record(self._failure if ballot.same is None else self.path, ballot)

    @property
    def _failure(self) -> Path:
        return self.path.with_suffix(".failed")


def judge_terms(workspace: Workspace, cap_usd: float | None) -> tuple[JudgeSettings, float]:
    """Who judges, and the most that one command may spend on it."""
    config = workspace.config
    if not config.judge:
        raise InputError(f'{CONFIG_FILE} names no judge: add a [judge] table with model = "NAME"')
    if (cap_usd := config.cap_usd if cap_usd is None else cap_usd) is None:
        raise InputError(f"The judge needs a cap: pass --cap-usd X, or set cap_usd in {CONFIG_FILE}")
    return config.judge, min(cap_usd, config.total_cap_usd or cap_usd)


def panel_of(settings: JudgeSettings) -> Panel:
    models = sorted({settings.model, *settings.other_models})
    return Panel(models=models, votes=settings.votes, effort=settings.effort, shortlist=settings.shortlist)


def panel_file(workspace: Workspace, label: str) -> Path:
    return workspace.judgements / "panels" / workspace.config.name / f"{label}.json"


def votes_folder(workspace: Workspace) -> Path:
    return workspace.judgements / "votes"


def judge_hash(panel: Panel) -> str:
    return digest([digest(panel.canonical()), prompt_hash()])


def seats(workspace: Workspace, panel: Panel, pair: Pair) -> list[Seat]:
    """Named by content, so that no other label, repeat or set pays for the same question again."""
    entry, folder = pair.entry, votes_folder(workspace) / folder_name(pair.entry.product)
    asked = digest([prompt_hash(), *pair.key, entry.issue.user_words, entry.pre_fix_sha, entry.fix_sha])
    return [
        Seat(pair, model, folder / f"{digest([asked, model, panel.effort, number])[:32]}.json")
        for model in panel.models
        for number in range(panel.votes)
    ]


def majority(votes: Sequence[Vote]) -> bool | None:
    """A tie is no catch. The pair is undecided while the missing votes could still turn it."""
    ayes, missing = (sum(vote.same is each for vote in votes) for each in (True, None))
    if 2 * ayes > len(votes):
        return True
    return None if 2 * (ayes + missing) > len(votes) else False
