"""A scan of each product as it stands today, kept to be scored against bugs that nobody has yet reported."""

from datetime import UTC, date, datetime, time, timedelta

from escapes.records.base import Instant, Record, Stored, digest
from escapes.records.config import Config


class ScanSeal(Record):
    sealed_at: Instant
    runs: dict[str, str]
    """The SHA-256 of each run's record, which holds that of its findings, by its path under the label."""
    hash: str
    """Of the scan's time, commits and runs. Publish it to prove later that the findings came first."""


class ForwardScan(Stored):
    label: str
    started_at: Instant
    commits: dict[str, str]
    """The head of each product's default branch at that time."""
    seal: ScanSeal | None = None
    """Null until the arms have run."""

    def hash_with(self, runs: dict[str, str]) -> str:
        return digest([self.label, self.started_at.isoformat(), {**self.commits}, {**runs}])

    def set_name(self, day: date) -> str:
        """Of the set that holds what was reported between this scan and the end of `day`."""
        return f"{self.label}@{day}"

    def configure(self, config: Config, day: date | None) -> Config:
        """`config` with this scan's time as its snapshot, and its products."""
        return config.model_copy(
            update={
                "snapshot": self.started_at,
                "until": day and datetime.combine(day + timedelta(days=1), time(), UTC),
                "products": [product for product in config.products if product.repo in self.commits],
                # The minimum saves paying to scan a product with few bugs, and these are already paid for.
                "min_per_product": min(config.min_per_product, 1),
            }
        )
