"""Writing many rows quickly, in steps short enough not to stall the arena."""

import itertools
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

ROWS_A_STATEMENT = 256

Row = Sequence[object]


async def insert_rows(connection: AsyncConnection, table: Table, rows: Iterable[Row], on_conflict: str = "") -> None:
    """Each row has a value for every column, in the table's order and in the driver's own types.

    Not `executemany`: SQLite's gives up the GIL for each row, and then waits for a busy event loop to give it back.
    """
    rows = iter(rows)
    while chunk := list(itertools.islice(rows, ROWS_A_STATEMENT)):
        while chunk:
            count = 2 ** (len(chunk).bit_length() - 1)  # few sizes, so that the drivers find them already prepared
            statement = _insert(connection.dialect.name, table, count, on_conflict)
            await connection.exec_driver_sql(statement, tuple(itertools.chain.from_iterable(chunk[:count])))
            del chunk[:count]


def adding(table: Table) -> str:
    """A conflict clause that adds a new row's numbers to the old row's."""
    return _on_conflict(table, f"{table.name}.{{0}} + excluded.{{0}}")


def replacing(table: Table) -> str:
    return _on_conflict(table, "excluded.{0}")


def _on_conflict(table: Table, new_value: str) -> str:
    keys = ", ".join(table.primary_key.columns.keys())
    changes = ", ".join(
        f"{column.name} = {new_value.format(column.name)}" for column in table.c if not column.primary_key
    )
    return f"ON CONFLICT ({keys}) DO UPDATE SET {changes}"


@lru_cache(200)
def _insert(dialect: str, table: Table, rows: int, on_conflict: str) -> str:
    marks = itertools.repeat("?") if dialect == "sqlite" else map("${}".format, itertools.count(1))
    values = ", ".join(f"({', '.join(itertools.islice(marks, len(table.c)))})" for _ in range(rows))
    return f"INSERT INTO {table.name} ({', '.join(table.c.keys())}) VALUES {values} {on_conflict}"
