"""`escapes.toml`."""

from collections import Counter
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from escapes.records.arm_settings import ArmSettings
from escapes.records.base import Instant, Settings
from escapes.records.judge_settings import JudgeSettings
from escapes.records.names import PlainName, ProductName
from escapes.records.price_settings import Price


def to_instant(value: object) -> datetime:
    """A TOML or ISO date, with or without a time. It is in UTC unless it has an offset."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError:
            raise ValueError(f"{value!r} is not a date: write it as 2026-01-31") from None
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, date):
        return datetime.combine(value, time(), UTC)
    raise ValueError(f"{value!r} is not a date: write it as 2026-01-31")


Moment = Annotated[Instant, BeforeValidator(to_instant)]
Dollars = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Text = Annotated[str, Field(pattern=r"\S")]
Direction = Literal["A", "B"]
Reporters = Literal["users", "anyone"]


class Product(Settings):
    repo: ProductName
    direction: Direction = "A"
    """A: a product that people or programs use. B: an SDK, CLI or toolkit."""
    clone: Text | None = None
    """A local git directory, which is only read, or a git URL."""
    tracker: Text | None = None
    """An offline dump, in place of the GitHub API."""
    setup: Text | None = None
    """Replaces the detected way to install dependencies."""
    test: Text | None = None
    """Replaces the detected way to run tests. `{tests}` stands for their paths."""
    reporters: Reporters = "users"
    """`anyone` suits a private repository, where every reporter is a member."""
    bug_labels: list[str] = []
    """Labels that mark a bug here, beside the usual ones."""
    not_bug_labels: list[str] = []
    """Labels that mark something else here, beside the usual ones."""


class GitHubSettings(Settings):
    api_url: str = Field(default="https://api.github.com", pattern="^https?://")
    """For Enterprise Server, `https://HOST/api/v3`."""
    app_id: int | None = None
    """With the next two, signs in as a GitHub App in place of `GITHUB_TOKEN`."""
    installation_id: int | None = None
    private_key_file: str | None = None


class Config(Settings):
    name: PlainName
    """The set's name."""
    snapshot: Moment
    until: Moment | None = None
    """Only issues reported before this are mined."""
    min_per_product: int = Field(default=5, ge=0)
    """A product with fewer live entries is dropped."""
    max_per_product: int = Field(default=12, ge=1)
    cap_usd: Dollars | None = None
    """The default for `--cap-usd`."""
    total_cap_usd: Dollars | None = None
    """The most that one command may spend."""
    development_lists: list[Text] = []
    """Files that name the products that some arm was tuned on, one a line."""
    reproduction_seconds: float = Field(default=180, gt=0, le=24 * 3600)
    """The time limit for one run of a finding's reproduction."""
    workers: int | None = Field(default=None, ge=1)
    """How many tasks run at once; by default, one for each core."""
    dask: Text | None = None
    """The address of a Dask scheduler, whose workers then run the tasks."""
    fixtures: bool = False
    """The products are made up, and their scores are never shown as real ones."""
    products: list[Product] = []
    arms: dict[PlainName, ArmSettings] = {}
    judge: JudgeSettings | None = None
    prices: dict[str, Price] = {}
    """By model, for models whose prices we don't know."""
    github: GitHubSettings = Field(default_factory=GitHubSettings)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.until and self.until <= self.snapshot:
            raise ValueError("`until` must be later than `snapshot`")
        for repo, count in Counter(product.repo for product in self.products).items():
            if count > 1:
                raise ValueError(f"{repo} is listed {count} times under [[products]]: keep one")
        return self
