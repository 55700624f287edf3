"""The values in cells: their types, and how they read and are written as text."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Collection
from datetime import date, time
from typing import Any

# A double holds every whole number up to this exactly.
_EXACT_INT = 2**53
# How databases, R, pandas and spreadsheets export a null.
_NULLS = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "\\n", "-"})
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.])\d{3}(?:\1\d{3})*(?!\1)([,.]\d+)?")


class _LongInt(int):
    """The kind of the whole numbers that fit 64 bits but not a double."""


def is_blank(value: object) -> bool:
    """Whether a cell is null, NaN, or nothing but spaces."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_missing(value: object) -> bool:
    """Whether a cell is blank, or a word such as NULL or NA that stands for a blank."""
    return is_blank(value) or (isinstance(value, str) and value.strip().lower() in _NULLS)


def parse_number(value: object) -> float | None:
    """A cell as a finite number, or None. A lone comma is a decimal comma, and thousands may be grouped."""
    if type(value) is str and _PLAIN_NUMBER.fullmatch(value):
        return float(value)
    text = re.sub(r"(?<=\d)[\s'](?=\d{3})", "", unicodedata.normalize("NFKC", as_text(value)).strip())
    text = text.replace("−", "-")
    if (grouped := _GROUPED.fullmatch(text)) and text.count(",") + text.count(".") > 1:
        text = text.replace(grouped[1], "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def kind_of(value: object) -> type:
    """A value's type, with whole numbers told apart by what can hold them."""
    if type(value) is int and abs(value) > _EXACT_INT:
        return _LongInt if value.bit_length() < 64 else str
    return type(value)


def common_type(kinds: Collection[type]) -> type:
    """The type that holds values of all these kinds without loss. Text holds anything."""
    present = set(kinds) - {type(None)}
    if present == {int, float}:
        return float
    if present and present <= {int, _LongInt}:
        return int
    return present.pop() if len(present) == 1 else str


def as_text(value: object) -> str:
    """A value as the text of a cell. Lists and objects become JSON."""
    if type(value) is str and value.isascii():
        return value
    plain = _json_value(value) if not isinstance(value, float) or math.isnan(value) else repr(float(value))
    if isinstance(plain, str):
        return _encodable(plain)
    return "" if plain is None else as_json(plain)


def as_json(value: object) -> str:
    """A value as one line of strict JSON: NaN is null, times are ISO 8601 and bytes are hexadecimal."""
    return _encodable(json.dumps(_json_value(value), ensure_ascii=False))


def _encodable(text: str) -> str:
    # JSON can carry half of a surrogate pair, as when an emoji is cut in two. UTF-8 cannot.
    return text.encode("utf-8", "backslashreplace").decode()


def _json_value(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {key: _json_value(item) for key, item in value.items()}
        case list() | tuple():
            return [_json_value(item) for item in value]
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.hex()
    return str(value)
