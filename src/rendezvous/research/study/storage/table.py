"""What the queries of every table share."""

from __future__ import annotations

import sqlite3
from typing import Any


class SqlTable:
    """In a query, `:now` is the time at which the transaction began."""

    def __init__(self, db: sqlite3.Connection, now: float) -> None:
        self._db, self._now = db, now

    def _run(self, sql: str, **values: Any) -> sqlite3.Cursor:
        return self._db.execute(sql, values | {"now": self._now})

    def _column(self, sql: str, **values: Any) -> list[Any]:
        return [value for (value,) in self._run(sql, **values)]

    def _count(self, source: str, **values: Any) -> int:
        return int(self._run(f"SELECT count(*) FROM {source}", **values).fetchone()[0])

    def _insert(self, table: str, **values: Any) -> int:
        slots = ", ".join(f":{column}" for column in values)
        return (
            self._run(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({slots})", **values).lastrowid or 0
        )

    def _update(self, table: str, row: int, **values: Any) -> None:
        changes = ", ".join(f"{column} = :{column}" for column in values)
        self._run(f"UPDATE {table} SET {changes} WHERE id = :row", row=row, **values)
