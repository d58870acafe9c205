"""Reading the database, which is brought up to date first."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import duckdb

from escapes.database.build import refresh
from escapes.database.drafting import attach, connect
from escapes.errors import InputError, SealBroken
from escapes.workspace.layout import Workspace

Parameters = Sequence[object] | Mapping[str, object]


@dataclass(frozen=True)
class Database:
    """One state of the records, however many questions are put to it."""

    connection: duckdb.DuckDBPyConnection

    def rows(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        cursor = self.connection.execute(sql, parameters)
        names = _distinct([column[0] for column in cursor.description])
        times = [
            name
            for name, column in zip(names, cursor.description, strict=True)
            if "TIMESTAMP" in str(column[1])
        ]
        rows = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        for name in times:
            for row in rows:
                row[name] = _in_utc(row[name])
        return rows

    def rows_of_set(self, view: str, **equal: object) -> list[dict[str, Any]]:
        """The rows of a view that belong to the workspace's set, and have these values."""
        conditions = "".join(f" AND {column} = ${column}" for column in equal)
        return self.rows(f"FROM {view} WHERE set_name = getvariable('set_name'){conditions}", equal)


@contextmanager
def reading(workspace: Workspace) -> Iterator[Database]:
    """Raises `SealBroken` if that is the state of the workspace's set."""
    refresh(workspace)
    with connect() as connection:
        try:
            attach(connection, workspace.database, "READ_ONLY")
        except duckdb.Error:
            # A client holds it for writing. They keep their file, and we make another.
            refresh(workspace, force=True)
            attach(connection, workspace.database, "READ_ONLY")
        connection.execute("SET temp_directory = ''; SET enable_external_access = false")
        connection.execute("SET VARIABLE set_name = ?", [workspace.config.name])
        database = Database(connection)
        for row in database.rows_of_set("sets"):
            if row["problem"]:
                raise SealBroken(row["problem"])
        yield database


def query(workspace: Workspace, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
    with reading(workspace) as database:
        try:
            if not database.connection.extract_statements(sql):
                raise InputError('The query is empty: try "FROM leaderboard", or "SHOW TABLES"')
            return database.rows(sql, parameters)
        except duckdb.Error as error:
            raise InputError(
                f"{error}\nSHOW TABLES lists the views, and DESCRIBE a view's columns."
            ) from None


def _distinct(names: list[str]) -> list[str]:
    """A join may give two columns one name, and neither may be lost."""
    taken: list[str] = []
    for name in names:
        spellings = (f"{name}_{number}" if number else name for number in range(len(names)))
        taken.append(next(spelling for spelling in spellings if spelling not in taken))
    return taken


def _in_utc(value: object) -> object:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value
