"""A board is one label against one set: the arms that are ranked together."""

from collections import defaultdict
from dataclasses import dataclass

from escapes.records.base import digest
from escapes.records.results import Block, Breakdown, Outcome, Results, ScoredSet
from escapes.records.run import Mode


@dataclass(frozen=True)
class Board:
    set: ScoredSet
    label: str
    blocks: list[Block]
    is_home: bool

    def page(self, name: str) -> str:
        suffix = "" if self.is_home else f"-{digest([self.set.hash, self.label])[:8]}"
        return f"{name}{suffix}.html"

    def in_mode(self, mode: Mode) -> list[Block]:
        return [block for block in self.blocks if block.mode == mode]


def boards_of(results: Results, home_set: str | None) -> list[Board]:
    """The site opens on the first: the home set's newest label that has a leaderboard."""
    sets = {each.hash: each for each in results.sets}
    grouped = defaultdict(list)
    for block in results.blocks:
        grouped[block.set_hash, block.label].append(block)

    def prominence(key: tuple[str, str]) -> tuple[bool, bool, float, str]:
        ranked = any(block.mode == "snapshot" for block in grouped[key])
        times = [block.measured_at.timestamp() for block in grouped[key] if block.measured_at]
        return ranked, key[0] == home_set, max(times, default=0), sets[key[0]].name

    in_order = enumerate(sorted(grouped, key=prominence, reverse=True))
    return [Board(sets[key[0]], key[1], grouped[key], is_home=not place) for place, key in in_order]


def breakdown(blocks: list[Block], dimension: str) -> dict[str, list[Breakdown | None]]:
    """For each value of the dimension, a cell for each block."""
    parts = [
        {each.value: each for each in block.breakdowns if each.dimension == dimension} for block in blocks
    ]
    values = dict.fromkeys(value for part in parts for value in part)
    return {value: [part.get(value) for part in parts] for value in values}


def grid(blocks: list[Block]) -> dict[str, list[list[Outcome]]]:
    """For each bug that some block is scored against, each block's repeats."""
    rows: dict[str, list[list[Outcome]]] = defaultdict(lambda: [[] for _ in blocks])
    for column, block in enumerate(blocks):
        for outcome in block.outcomes:
            rows[outcome.entry_id][column].append(outcome)
    return dict(rows)
