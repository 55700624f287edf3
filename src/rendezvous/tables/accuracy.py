"""The accuracy of a row's start."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rendezvous.points import start_accuracy
from rendezvous.tables import as_text, find_column, is_missing, parse_number

NAMES = ("start_accuracy_m", "start_accuracy")


@lru_cache(maxsize=64)
def accuracy_column(columns: tuple[str, ...]) -> str | None:
    return find_column(columns, NAMES)


def accuracy_in_cells(start: Any, accuracy: Any) -> float | None:
    """That of its own column, which may end in "m", or else that which the start's cell states."""
    if is_missing(accuracy):
        return start_accuracy(start, None)
    metres = parse_number(accuracy.strip().removesuffix("m") if isinstance(accuracy, str) else accuracy)
    return start_accuracy("", as_text(accuracy) if metres is None else metres)
