"""A description and its fields, from the cells of a row whose columns have roles."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rendezvous.tables import as_text, is_missing
from rendezvous.text.fields import AREAS

OTHER = "other"
ACCOUNT = "account"
"""Free text beside the columns of a corner. It is the notes if the row has its corner, or else the text."""
ENDS = ("cross_street", "from_street", "to_street")

_NUMBER_ALONE = re.compile(r"\d+\s?[a-z]?(?:[-/]\d+)?", re.IGNORECASE)


class TextColumn(NamedTuple):
    name: str
    role: str = OTHER
    """One of the parts in columns.toml, or free text."""


def text_and_fields(row: Mapping[str, Any], columns: Sequence[TextColumn]) -> tuple[Any, dict[str, str]]:
    """A lone column of free text is given as it is, whatever its type."""
    if account := next((name for name, role in columns if role == ACCOUNT), None):
        return _beside_corner(row, account, [column for column in columns if column.role != ACCOUNT])
    fields = {role: text for name, role in columns if role != OTHER and (text := _text(row[name]))}
    cells = [row[name] for name, role in columns if role == OTHER]
    if address := fields.pop("address", None):
        is_number = "street" in fields and _NUMBER_ALONE.fullmatch(address)
        fields["number" if is_number else "street"] = address
    if len(cells) == 1 and not any(role in ("address", "street", "place_name") for _, role in columns):
        return cells[0], fields
    return ", ".join(dict.fromkeys(filter(None, map(_text, cells)))), fields


def _beside_corner(
    row: Mapping[str, Any], account: str, columns: Sequence[TextColumn]
) -> tuple[Any, dict[str, str]]:
    text, fields = text_and_fields(row, columns)
    told = _text(row[account])
    if told and ("street" not in fields or fields.keys().isdisjoint(ENDS)):
        return row[account], {role: fields[role] for role in (*AREAS, "notes") if role in fields}
    notes = ". ".join(filter(None, (told, fields.get("notes"))))
    return text, fields | ({"notes": notes} if notes else {})


def _text(cell: Any) -> str:
    if is_missing(cell):
        return ""
    # A column of numbers with a gap in it is read as floats.
    return " ".join(as_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).split())
