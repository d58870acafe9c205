"""The parts of GitHub's REST objects that we read. Dumps of different ages lack different ones."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from escapes.records.base import Instant

Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
Lowered = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def _at(*path: str) -> Any:
    return Field(default=None, validation_alias=AliasPath(*path))


class Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: Any) -> Any:
        return (
            {key: item for key, item in value.items() if item is not None}
            if isinstance(value, dict)
            else value
        )


class Label(Shape):
    name: str


class Event(Shape):
    event: str
    created_at: Instant | None = None
    actor: str | None = _at("actor", "login")
    commit_id: Sha | None = None
    commit_url: str | None = None
    previous_title: str | None = _at("rename", "from")


class Comment(Shape):
    body: str = ""
    author_association: str | None = None


class Item(Shape):
    number: int
    html_url: str | None = None
    title: str
    body: str = ""
    updated_at: Instant | None = None
    labels: list[Label | str] = []

    @property
    def label_names(self) -> list[str]:
        return sorted(label if isinstance(label, str) else label.name for label in self.labels)


class RestIssue(Item):
    state: Annotated[Literal["open", "closed"], Lowered]
    state_reason: Annotated[str | None, Lowered] = None
    created_at: Instant
    closed_at: Instant | None = None
    closed_by: str | None = _at("closed_by", "login")
    author: str | None = _at("user", "login")
    author_type: str | None = _at("user", "type")
    author_association: str | None = None
    issue_type: str | None = _at("type", "name")
    reactions: int | None = _at("reactions", "total_count")
    comments: int = 0
    events: list[Event] = Field(default=[], validation_alias=AliasChoices("event_data", "events"))
    comment_data: list[Comment] = []


class RestCommit(Shape):
    sha: Sha
    authored_at: Instant | None = _at("commit", "author", "date")
    message: str | None = _at("commit", "message")


class RestPull(Item):
    merged_at: Instant | None = None
    merged_by: str | None = _at("merged_by", "login")
    merge_commit_sha: Annotated[Sha | None, BeforeValidator(lambda sha: sha or None)] = None
    head_sha: Sha | None = _at("head", "sha")
    base_sha: Sha | None = _at("base", "sha")
    base_branch: str | None = _at("base", "ref")
    commit_data: list[RestCommit] = []
