"""Building a database aside and swapping it in, so that whoever holds the old one open is in nobody's way."""

import glob
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from pydantic_core import to_json

from escapes.errors import EscapesError, InputError
from escapes.workspace.files import replacing
from escapes.workspace.machine import raise_if_disk_is_full

SQL_FOLDER = Path(__file__).parent / "sql"
# Clients older than ours can open it, and a small one stays small.
_FILE_FORMAT = "STORAGE_VERSION 'v1.0.0', BLOCK_SIZE 16384"
Row = dict[str, object]


def connect() -> duckdb.DuckDBPyConnection:
    """A connection of its own. One opened by path would share, and keep seeing, a file that was replaced."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def attach(connection: duckdb.DuckDBPyConnection, path: Path, options: str) -> None:
    connection.execute(f"ATTACH {duckdb.ConstantExpression(str(path))} AS escapes ({options}); USE escapes")


def run_script(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    connection.execute((SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8"))


def write_ahead_log(database: Path) -> Path:
    """Ours is folded in before the swap, so one that exists holds the changes of somebody's client."""
    return database.with_name(f"{database.name}.wal")


@dataclass(frozen=True)
class Draft:
    connection: duckdb.DuckDBPyConnection
    scratch: Path

    def let(self, variable: str, value: object) -> None:
        self.connection.execute(f"SET VARIABLE {variable} = ?", [value])

    def offer_files(self, variable: str, paths: Iterable[Path]) -> None:
        """Names JSON Lines files for the SQL to read. DuckDB takes patterns, and at least one."""
        self.let(variable, [glob.escape(str(path)) for path in [self.scratch / "nothing", *paths]])

    def offer_rows(self, variable: str, rows: Iterable[Row]) -> None:
        path = self.scratch / f"{variable}.jsonl"
        with path.open("wb") as file:
            file.writelines(to_json(row) + b"\n" for row in rows)
        self.let(variable, glob.escape(str(path)))

    def run(self, *scripts: str) -> None:
        for script in scripts:
            run_script(self.connection, script)


@contextmanager
def drafting(destination: Path) -> Iterator[Draft]:
    """The caller has sole use of `destination`, so any scratch files already there are a killed build's."""
    scratch = destination.absolute().with_name(f".{destination.name}.building")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        (scratch / "nothing").touch()
        with connect() as connection:
            connection.execute("SET temp_directory = ?", [str(scratch)])
            connection.execute("SET memory_limit = '1GB'; SET threads = 2")
            attach(connection, scratch / "draft.duckdb", _FILE_FORMAT)
            connection.begin()
            yield Draft(connection, scratch)
            connection.commit()
            connection.execute("CHECKPOINT")
        with replacing(destination) as draft:
            (scratch / "draft.duckdb").replace(draft)
            write_ahead_log(destination).unlink(missing_ok=True)
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"A stored record is damaged: restore it, or delete it to redo it. {cause}"
        ) from None
    except (duckdb.OperationalError, duckdb.FatalException) as error:
        raise_if_disk_is_full(scratch, str(error))
        raise EscapesError(f"Can't build {destination}: {error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
