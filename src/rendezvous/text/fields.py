"""A place that is given as fields, as in a form or a table. They go straight into frames."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypedDict

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.text.concepts import Span
from rendezvous.text.frames.address import Address, find_addresses
from rendezvous.text.frames.area import Area
from rendezvous.text.frames.corner import Corner, Segment
from rendezvous.text.house_numbers import read_house_number
from rendezvous.text.language import Language
from rendezvous.text.parse import Frame, Parse, parse
from rendezvous.text.phrasing import LONGEST_SLOT, Phrasing

AREAS = ("district", "city", "postcode")
_ENDS = ("cross_street", "from_street", "to_street")
# An office's own code for a district, such as "9" or "MN", names no place.
_SHORTEST_DISTRICT = 3
# Of longer notes, only so many characters are read.
LONGEST_NOTES = 1000

Cell = str | int | float | None


class Fields(TypedDict, total=False):
    """The parts of a place. Any may be left out."""

    place_name: Cell
    number: Cell
    street: Cell
    cross_street: Cell
    from_street: Cell
    to_street: Cell
    district: Cell
    city: Cell
    postcode: Cell
    notes: Cell
    """They only choose between spots that fit the rest about equally well."""


ROLES = tuple(Fields.__annotations__)


@dataclass(frozen=True)
class FieldText:
    """A description and its fields on one line, such as "City Hall, 12 Elm St, Exton". Spans count in it."""

    text: str
    characters: Mapping[str, tuple[int, int]]
    """Where each field is. The streets that cross the main one are "one" and "other"."""
    notes: str = ""

    @classmethod
    def from_fields(cls, description: str, fields: Mapping[str, object]) -> FieldText:
        parts = {role: text for role, value in fields.items() if (text := _text(role, value))}
        line, characters = description, {}
        for role, joint, part in _pieces(description, parts):
            line += joint if line.strip() else ""
            characters[role] = len(line), len(line) + len(part)
            line += part
        return cls(line, characters, parts.get("notes", "")[:LONGEST_NOTES])


def _text(role: str, value: object) -> str:
    if role not in ROLES:
        raise TypeError(f"{role!r} is no option or field; the fields are {', '.join(ROLES)}")
    if isinstance(value, float):
        # A column of numbers with a gap in it is read as floats.
        value = None if value != value else int(value) if value.is_integer() else value
    if not isinstance(value, Cell) or isinstance(value, bool):
        raise InputError(f"the {role.replace('_', ' ')} must be text, not {type(value).__name__}")
    return "" if value is None else " ".join(str(value).split())


def _pieces(description: str, parts: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """The fields that say something new, in order, each with what comes before it."""
    street, number = parts.get("street", ""), parts.get("number", "")
    ends = [end for end in dict.fromkeys(map(parts.get, _ENDS)) if end and not _is_in(end, street)]
    # With both ends of a stretch, a cross street adds nothing.
    ends = ends[-2:]
    if not street and ends:
        street, number = ends.pop(0), ""
    if parts.get("place_name") not in (None, description, street):
        yield "place_name", ", ", parts["place_name"]
    # Registers write 0 where there is no number.
    has_number = bool(street and number.strip("0")) and not re.match(rf"{re.escape(number)} \S+ \S", street)
    if has_number:
        yield "number", ", ", number
    if street:
        yield "street", " " if has_number else ", ", street
    joints = (", ", " & ") if len(ends) == 2 else (" & ",)
    yield from zip(("one", "other"), joints, ends, strict=False)
    said = f"{description}, {street}".strip(", ").partition(",")[2]
    for role in AREAS:
        area = parts.get(role, "")
        is_code = role == "district" and (len(area) < _SHORTEST_DISTRICT or any(map(str.isdigit, area)))
        if area.strip("0") and not is_code and not re.search(rf"\b{re.escape(area)}\b", said, re.IGNORECASE):
            said += f", {area}"
            yield role, ", ", area


def _is_in(name: str, text: str) -> bool:
    """Whether it is one of the streets that a text lists."""
    return (
        re.search(rf"(?:^|[,&/@]| and | at )\s*{re.escape(name)}\s*(?:$|[,&/@]| and )", text, re.I)
        is not None
    )


def parse_fields(
    given: FieldText, language: Language, *, near: Point | None = None, code: str | None = None
) -> Parse:
    """Within a field, the text is read as any is. Between fields, their roles say what the frames are."""
    parsed = parse(given.text, language, near=near, code=code)
    if not (given.characters or given.notes):
        return parsed
    text = parsed.phrasing
    spans = {
        role: span for role, where in given.characters.items() if (span := _tokens(text, *where)).indices
    }
    areas = [
        Area(spans[role], postcodes=(spans[role],) * (role == "postcode")) for role in AREAS if role in spans
    ]
    in_areas = frozenset(index for area in areas for index in area.slot.indices)
    joints = {span.first for span in spans.values()}
    frames = [frame for frame in parsed.frames if not _crosses(frame, joints, in_areas)]
    return replace(
        parsed,
        frames=list(dict.fromkeys([*frames, *_frames(text, spans)])),
        areas=[*reversed(areas), *(area for area in parsed.areas if in_areas.isdisjoint(area.slot.indices))],
        area_tokens=in_areas,
        notes=parse(given.notes, language, near=near, code=code) if given.notes else None,
    )


def _tokens(text: Phrasing, start: int, end: int) -> Span:
    inside = [index for index, token in enumerate(text.tokens) if start <= token.start < end]
    return Span(inside[0], inside[-1] + 1) if inside else Span(0, 0)


def _crosses(frame: Frame, joints: set[int], in_areas: frozenset[int]) -> bool:
    """Whether a frame was put together from words of different fields, or from an area's."""
    spans = [value for value in vars(frame).values() if isinstance(value, Span)]
    if not isinstance(frame, Address | Corner | Segment):
        return False
    first, last = min(span.stop - 1 for span in spans), max(span.first for span in spans)
    return last in in_areas or any(first < joint <= last for joint in joints)


def _frames(text: Phrasing, spans: Mapping[str, Span]) -> Iterator[Frame]:
    if not (street := spans.get("street")):
        return
    if "number" in spans and (number := read_house_number(text.typed(*spans["number"]))):
        yield Address(number, spans["number"], _head(street))
    elif "number" in spans:
        # "1500 block", or a number with a flat's.
        yield from (one for one in find_addresses(text) if one.span.first == spans["number"].first)
    slot = Span(max(street.first, street.stop - LONGEST_SLOT), street.stop)
    if "one" in spans and "other" in spans:
        yield Segment(slot, spans["one"], _head(spans["other"]))
    if "one" in spans:
        yield Corner(slot, _head(spans["one"]), is_stated=True)


def _head(span: Span) -> Span:
    return Span(span.first, min(span.stop, span.first + LONGEST_SLOT))
