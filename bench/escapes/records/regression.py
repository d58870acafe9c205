"""Two labels or versions compared, and every version over time. Each product weighs the same in all of it."""

from typing import Literal

from escapes.records.base import Instant, Record
from escapes.records.run import Mode

Unit = Literal["share", "count", "usd"]
Change = Literal["worse", "better", "same", "no-verdict"]
Reason = Literal[
    "one-repeat", "too-few-bugs", "too-few-runs", "within-floor", "ranges-overlap", "not-significant", "shown"
]


class SeriesKey(Record):
    arm: str
    model: str | None
    mode: Mode
    fixtures: bool


class Spread(Record):
    """A metric over the repeats. The value of a repeat is the mean of its products."""

    mean: float
    min: float
    max: float
    deviation: float | None
    """The standard deviation; null for one repeat."""
    by_repeat: list[float]


class Measure(Spread):
    metric: str
    unit: Unit
    products: int


class Side(Record):
    """The runs of a version, or of a label."""

    version: str | None
    """Null if no run of the label can be scored."""
    set_name: str
    labels: list[str]
    measured_at: Instant | None
    imported: bool
    """Nothing is known of what made an import, so each label of them is a version of its own."""
    repeats: int
    repeats_left_out: int
    """Those that cover too few of the products."""


class SeriesVersion(Side):
    hashes: dict[str, str | None]
    measures: list[Measure]


class ChangedHash(Record):
    name: str
    """`prompt`, `arm`, `model`, `caps`, `set`, `matcher` or `judge`."""
    details: list[str]
    """The parts of it that changed, where the runs recorded them."""


class LeftOut(Record):
    product: str
    why: str


class MetricChange(Record):
    metric: str
    unit: Unit
    item: Literal["bug", "product"]
    """What the paired test pairs."""
    items: int
    products: int
    before: Spread
    after: Spread
    change: float
    floor: float
    """In the metric's unit."""
    margin: float | None
    """The paired test agrees with a change that is larger than this. Null if a side has one repeat."""
    verdict: Change
    reason: Reason


class Comparison(SeriesKey):
    baseline: Side
    candidate: Side
    changed: list[ChangedHash]
    products: list[str]
    """Those that both ran at the same commits, with the same entries."""
    left_out: list[LeftOut]
    metrics: list[MetricChange]
    """Those that were measured on both sides."""


class Series(SeriesKey):
    versions: list[SeriesVersion]
    """Oldest first."""
    latest: Comparison | None
    """The newest version against the one before it, on the same set if there is one."""


class Regression(Record):
    """What `escapes regress` found."""

    verdict: Literal["regression", "no-regression", "no-verdict"]
    reasons: list[str]
    comparisons: list[Comparison]
    not_compared: list[str]
