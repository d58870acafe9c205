"""The answer to a query, for a person or for a program."""

import json
import math
from datetime import date, time
from decimal import Decimal
from typing import Any

import click


def show_rows(rows: list[dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(_jsonable(rows)))
        return
    from escapes.cli.terminal import console, table

    if rows:
        cells = ([_cell(value) for value in _jsonable(row).values()] for row in rows)
        console.print(table(list(rows[0]), cells, text_columns=len(rows[0])))
    console.print(f"{len(rows)} {'row' if len(rows) == 1 else 'rows'}")


def _cell(value: object) -> str:
    if isinstance(value, float):
        value = round(value, 6)
    return (
        value
        if isinstance(value, str)
        else "NULL"
        if value is None
        else json.dumps(value, ensure_ascii=False)
    )


def _jsonable(value: object) -> Any:
    match value:
        case dict():
            return {str(key): _jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [_jsonable(item) for item in value]
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case date() | time():
            return value.isoformat()
        case None | int() | str():
            return value
    return str(value)
