"""Plus codes (Open Location Codes). A short one names a spot in every square degree of the globe."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points.found import Found

_DIGIT = "[2-9CFGHJMPQRVWX]"
_SHORT = rf"{_DIGIT}{{4}}(?:{_DIGIT}{{2}})?\+{_DIGIT}{{2,3}}"
_CODE = rf"(?:{_DIGIT}{{8}}\+{_DIGIT}{{2,7}}|(?P<short>{_SHORT}))(?![\w+])"
_IN_TEXT = re.compile(rf"(?<![\w+]){_CODE}", re.IGNORECASE | re.ASCII)
# Names and postcodes. A small number on its own is a distance or a house number.
_LOCALITY = r"(?!.{0,120}?(?<![\w-])\d{1,3}\s?[^\W\d])[^\W_](?:[\w\s,'()-]|\.(?!\d)){0,120}"
_WITH_LOCALITY = re.compile(rf"(?P<code>{_CODE})(?:[\s,]{{1,4}}(?P<locality>{_LOCALITY}))?", re.IGNORECASE)


def find_plus_codes(text: str, near: Point | None) -> Iterator[Found]:
    if "+" in text:
        for match in _IN_TEXT.finditer(text):
            # Digits alone are a sum, or a surveyor's station: "2345+67".
            has_letter = any(map(str.isalpha, match[0]))
            yield Found(*match.span(), _decoded(match, near), has_letter)


def without_locality(text: str) -> str:
    """The code of "P2R6+C4 New York". Any other text is returned whole."""
    match = _WITH_LOCALITY.fullmatch(text)
    return match["code"] if match else text


def short_code_locality(value: object) -> str | None:
    """The locality after a short plus code, which may be empty. None if the value is no short plus code."""
    match = _WITH_LOCALITY.fullmatch(value.strip()) if isinstance(value, str) else None
    return (match["locality"] or "") if match and match["short"] else None


def _decoded(match: re.Match[str], near: Point | None) -> Point | InputError:
    from openlocationcode import openlocationcode

    code = match[0].upper()
    if match["short"]:
        if near is None:
            return InputError(
                f"the short plus code {code} fits a spot every 100 km or so: "
                "give the full code, with eight characters before the +"
            )
        code = openlocationcode.recoverNearest(code, *near)
    if not openlocationcode.isFull(code):
        return InputError(f"the plus code {code} is off the globe")
    area = openlocationcode.decode(code)
    return Point(round(area.latitudeCenter, 7), round(area.longitudeCenter, 7))
