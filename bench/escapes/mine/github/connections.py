"""Reading GraphQL's paged lists, in which GitHub may put null for anything."""

from escapes.mine.github.replies import Node


def present(connection: Node | None) -> list[Node]:
    return [node for node in (connection or {}).get("nodes") or [] if node]


def next_cursor(connection: Node | None) -> str | None:
    page = (connection or {}).get("pageInfo") or {}
    return str(page["endCursor"]) if page.get("hasNextPage") else None
