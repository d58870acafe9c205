"""Which of a product's entries the caps keep. Nobody can steer the choice."""

from dataclasses import dataclass

from escapes.records.base import digest
from escapes.records.entry import Entry


@dataclass(frozen=True)
class Caps:
    min_per_product: int
    max_per_product: int

    def drops(self, entries: list[Entry]) -> bool:
        """Whether the product with these entries is left out altogether."""
        return count_live(entries) < self.min_per_product

    def keep(self, entries: list[Entry]) -> list[Entry]:
        if self.drops(entries):
            return []
        ranked = sorted(entries, key=lambda entry: (not entry.snapshot.live, digest(entry.id.encode())))
        return sorted(ranked[: self.max_per_product], key=lambda entry: entry.issue.number)

    def reason(self, entries: list[Entry]) -> str:
        """Why those of a product's entries that were not kept were not."""
        if self.drops(entries):
            cause = f"min_per_product is {self.min_per_product}, and {count_live(entries)} of its product's"
            cause += " entries are live"
        else:
            cause = f"max_per_product is {self.max_per_product}, and its product has {len(entries)} entries"
            cause += " (live ones go first, then a hash of the id decides)"
        return f"It passes the six rules, but a cap left it out: {cause}."


def count_live(entries: list[Entry]) -> int:
    return sum(entry.snapshot.live is True for entry in entries)
