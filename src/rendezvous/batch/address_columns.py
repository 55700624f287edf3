"""One description from the cells of an address that is spread over several columns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rendezvous.tables import as_text, is_missing

AREAS = ("district", "city", "postcode")
OTHER = "other"

# "12 Elm St" has a house number, but "5 Avenue" has none.
_NUMBERED = re.compile(r"\d+[a-z]?(?:[-/]\d+)?\s+\S+\s+\S", re.IGNORECASE)
_NUMBER_ALONE = re.compile(r"\d+\s?[a-z]?(?:[-/]\d+)?", re.IGNORECASE)


class TextColumn(NamedTuple):
    name: str
    role: str = OTHER
    """One of the parts of an address in columns.toml, or free text."""


def joined_text(row: Mapping[str, Any], columns: Sequence[TextColumn], joins: Mapping[str, str]) -> str:
    """Such as "City Hall, 12 Elm St, Town, 12345" or "Elm St & Oak St, Town". An area alone gives no text."""
    cells = [(role, text) for name, role in columns if (text := _text(row[name]))]
    parts = dict(cells)
    pieces = [text for role, text in cells if role in (OTHER, "place")]
    pieces += filter(None, [_street_address(parts, joins)])
    if not pieces:
        return ""
    for role in AREAS:
        area = parts.get(role, "")
        # A district given as "9" or "MN" is an office's own code.
        is_code = role == "district" and (len(area) < 3 or any(map(str.isdigit, area)))
        said = ", ".join(pieces).partition(",")[2]
        if area and not is_code and not re.search(rf"\b{re.escape(area)}\b", said, re.IGNORECASE):
            pieces.append(area)
    return ", ".join(dict.fromkeys(pieces))


def _street_address(parts: Mapping[str, str], joins: Mapping[str, str]) -> str:
    number, address, street = (parts.get(role, "") for role in ("number", "address", "street"))
    if street and _NUMBER_ALONE.fullmatch(address):
        number, address = address, ""
    line = address or street
    # Registers write 0 where there is no number.
    number = number if number.strip("0") and line else ""
    if number and not (address and number.casefold() in re.split(r"[\s,]+", address.casefold())):
        line = f"{number} {line}"
    crossing = list(dict.fromkeys(parts[role] for role in ("cross_street", "to_street") if role in parts))
    crossing = [name for name in crossing if not re.search(rf"\b{re.escape(name)}\b", line, re.IGNORECASE)]
    streets = [*filter(None, [line]), *crossing]
    if len(streets) < 2:
        return "".join(streets)
    if line and (number or _NUMBERED.match(line) or "&" in line):
        return joins["near"].format(*streets)
    return joins["corner" if len(streets) == 2 else "between"].format(*streets)


def _text(cell: Any) -> str:
    if is_missing(cell):
        return ""
    # A column of numbers with a gap in it is read as floats.
    return " ".join(as_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).split())
