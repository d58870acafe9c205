"""Bringing a journal up to date with one of a repository's lists: its issues, or its merged pull requests."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar

from escapes.errors import InputError
from escapes.mine.github.client import Client
from escapes.mine.github.connections import next_cursor, present
from escapes.mine.github.journal import Journal, Progress
from escapes.mine.github.pace import Pace
from escapes.mine.github.replies import Answer, Node, StaleCursor

# GitHub's lists can lag a little behind its writes.
_OVERLAP = timedelta(minutes=5)
_MOST_PASSES = 3
_FIRST_PAGE_OF_A_REPEAT = 20


@dataclass
class Listing(ABC):
    query: ClassVar[str]
    page_size: ClassVar[int]
    client: Client
    product: str
    since: datetime
    journal: Journal

    def update(self) -> str:
        """Returns the repository's address, which has its present name.

        Whatever changes during a pass, or while a killed one lay waiting, moves in the list and can be
        missed. So another pass follows, for those changes alone.
        """
        for _ in range(_MOST_PASSES):
            try:
                url, settled = self._one_pass()
            except StaleCursor:
                self.journal.add([], Progress(whole_until=self.journal.progress.whole_until))
                url, settled = self._one_pass()
            if settled:
                break
        self.journal.compact()
        return url

    def _one_pass(self) -> tuple[str, bool]:
        progress = self.journal.progress
        if not progress.cursor:
            progress = Progress(whole_until=progress.whole_until, is_repeat=bool(self.journal.nodes))
        floor = max(self.since, progress.whole_until - _OVERLAP) if progress.whole_until else self.since
        pace = Pace(_FIRST_PAGE_OF_A_REPEAT if progress.whole_until else self.page_size, self.page_size)
        while True:
            answer = self._page(pace, floor, progress)
            repository = answer.data["repository"]
            listed = repository["page"]["nodes"]
            latest = max(
                (datetime.fromisoformat(it["updatedAt"]) for it in present(repository["latest"])),
                default=self.since,
            )
            shown = [(index, node) for index, node in enumerate(listed) if node]
            wanted = [(index, node) for index, node in shown if not self.is_past_the_end(node, floor)]
            refused = {
                path[3] for path in answer.withheld if path[1:3] == ["page", "nodes"] and len(path) > 3
            }
            nodes = [self.completed(node | {"incomplete": index in refused}) for index, node in wanted]
            progress = Progress(
                whole_until=progress.whole_until,
                is_repeat=progress.is_repeat,
                began_at=progress.began_at or latest,
                cursor=None if shown and shown[-1:] != wanted[-1:] else next_cursor(repository["page"]),
                partial=progress.partial or len(shown) < len(listed) or any(it["incomplete"] for it in nodes),
                withheld=progress.withheld + len(listed) - len(shown),
            )
            if not progress.cursor and not progress.partial:
                progress = progress.model_copy(update={"whole_until": progress.began_at})
            self.journal.add(nodes, progress)
            if not progress.cursor:
                return repository["url"], latest == progress.began_at

    def _page(self, pace: Pace, floor: datetime, progress: Progress) -> Answer:
        variables = self._repository | self.filters(floor, progress) | {"after": progress.cursor}
        answer = pace.ask(self.client, self.query, lambda size: variables | {"size": size})
        if answer.data["repository"].get("hasIssuesEnabled") is False:
            raise InputError(f"{self.product} has its issues turned off on GitHub: give a dump as `tracker`")
        if answer.data["repository"]["page"]["nodes"] is None:
            raise InputError(
                f"GitHub won't list the {self.query} of {self.product}: check the token's rights"
            )
        return answer

    @property
    def _repository(self) -> dict[str, Any]:
        return dict(zip(("owner", "name"), self.product.split("/"), strict=True))

    def filters(self, floor: datetime, progress: Progress) -> dict[str, Any]:
        return {}

    @abstractmethod
    def is_past_the_end(self, node: Node, floor: datetime) -> bool: ...

    def completed(self, node: Node) -> Node:
        return node


class PullListing(Listing):
    """Links are read from this side because a mention doesn't count as a change to the issue, and because
    some tokens are not shown an issue's mentions."""

    query = "pulls"
    page_size = 100

    def is_past_the_end(self, node: Node, floor: datetime) -> bool:
        return datetime.fromisoformat(node["updatedAt"]) < floor


class IssueListing(Listing):
    query = "issues"
    page_size = 50

    def filters(self, floor: datetime, progress: Progress) -> dict[str, Any]:
        # An issue that we hold may have been reopened since.
        states = ["OPEN", "CLOSED"] if progress.is_repeat else ["CLOSED"]
        return {"since": floor.isoformat(), "states": states}

    def is_past_the_end(self, node: Node, floor: datetime) -> bool:
        return datetime.fromisoformat(node["createdAt"]) < self.since

    def completed(self, node: Node) -> Node:
        """With the further pages of its events and its linked pull requests."""
        issue = self._repository | {"number": node["number"]}
        for name in ("events", "pulls"):
            while cursor := next_cursor(node[name]):
                answer = self.client.ask("issue", issue | {name: cursor})
                more = (answer.data["repository"]["issue"] or {}).get(name)
                node["incomplete"] |= bool(answer.withheld) or not more
                node[name] = (more or {}) | {"nodes": present(node[name]) + present(more)}
        return node
