"""The heading at a row's start."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rendezvous.points import checked_heading
from rendezvous.tables import as_text, find_column, is_missing, parse_number


@lru_cache(maxsize=64)
def heading_column(columns: tuple[str, ...]) -> str | None:
    # A column called "heading" is more often a title.
    return find_column(columns, ["heading_deg"])


def heading_in_cell(cell: Any) -> float | None:
    if is_missing(cell):
        return None
    degrees = parse_number(cell.strip().removesuffix("°") if isinstance(cell, str) else cell)
    return checked_heading(as_text(cell) if degrees is None else degrees)
