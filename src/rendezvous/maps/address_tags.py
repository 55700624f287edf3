"""What OpenStreetMap tags say of addresses and of the areas that they name. See data/tags.toml."""

from __future__ import annotations

import re

from rendezvous.maps.tags import BRAND, RESERVES, RULES, Tags, names

INTERPOLATION = "addr:interpolation"
# A longer run of numbers is a slip of the hand: along a line, and on one house.
LONGEST_RUN, LONGEST_OWN_RUN = 20_000, 200

_LOCALITY_KEYS = {tag: key for key, tags in RULES["localities"].items() for tag in tags}
_KIND_OF_PLACE = {value: kind for kind, values in RULES["boundaries"]["place"].items() for value in values}
_KIND_OF_LEVEL = {
    str(level): kind for kind, levels in RULES["boundaries"]["admin_level"].items() for level in levels
}
_NUMBER_LIST = re.compile(r"\d+[A-Za-z]?(\s*,\s*\d+[A-Za-z]?)+")
_RANGE = re.compile(r"(\w+)\s*[-–]\s*(\w+)")
# What stays the same along a line, as the "37-" of "37-02", and what counts up.
_COUNTED = re.compile(r"(.*?)([0-9]{1,9})")
_LETTERED = re.compile(r"(\d+ ?)([A-Za-z]?)")


def _values(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(";"))))


def house_numbers(tags: Tags) -> list[str]:
    """Each house number as it is tagged: "3;5" and "3, 5" are two, "37-12" and "7, Floors 1-3" are one."""
    numbers: list[str] = []
    for value in _values(tags.get("addr:housenumber", "")):
        numbers += map(str.strip, value.split(",")) if _NUMBER_LIST.fullmatch(value) else [value]
        # Only this key tells a range from a number with a hyphen in it.
        if INTERPOLATION in tags and (ends := _RANGE.fullmatch(value)):
            between = numbers_between(ends[1], ends[2], tags[INTERPOLATION])
            if 0 < len(between) <= LONGEST_OWN_RUN:
                numbers += [ends[1], *(number for number, _ in between), ends[2]]
    return list(dict.fromkeys(numbers))


def numbers_between(first: str, last: str, scheme: str) -> list[tuple[str, float]]:
    """The house numbers between two, each with its share of the way, by an addr:interpolation scheme."""
    pattern = _LETTERED if scheme == "alphabetic" else _COUNTED
    one, other = pattern.fullmatch(first.strip()), pattern.fullmatch(last.strip())
    if not one or not other or one[1].strip() != other[1].strip():
        return []
    if scheme == "alphabetic":
        start, stop = (ord(end[2].lower() or "`") for end in (one, other))
        spell = str.upper if (one[2] + other[2]).isupper() else str.lower
        letters = range(min(start, stop) + 1, max(start, stop))
        return [(one[1] + spell(chr(code)), (code - start) / (stop - start)) for code in letters]
    start, stop = int(one[2]), int(other[2])
    low, high = sorted((start, stop))
    if high - low > LONGEST_RUN:
        return []
    if scheme in ("odd", "even"):
        run = range(low + 1 + (low % 2 == (scheme == "odd")), high, 2)
    else:
        step = 1 if scheme == "all" else int(scheme) if re.fullmatch("[0-9]{1,4}", scheme) else 0
        run = range(low + step, high, step) if step else range(0)
    digits = min(len(one[2]), len(other[2]))
    return [(f"{one[1]}{number:0{digits}}", (number - start) / (stop - start)) for number in run]


def is_interpolated(tags: Tags) -> bool:
    """Whether the importer made this house from an interpolation line."""
    return tags.get("source") == INTERPOLATION


def street_of(tags: Tags) -> str:
    """The street of an address, or the square or hamlet that stands in for one."""
    return tags.get("addr:street") or tags.get("addr:place", "")


def localities(tags: Tags) -> list[tuple[str, str]]:
    """The city, district, postcode, state and country in an address, each with its key."""
    found = ((key, tags[tag]) for tag, key in _LOCALITY_KEYS.items() if tag in tags)
    return list(dict.fromkeys((key, value) for key, text in found for value in _values(text)))


def boundary_kind(tags: Tags) -> str | None:
    """What kind of named area an object is, if it is one."""
    if tags.get("boundary") == "postal_code":
        kind: str | None = "postcode"
    elif tags.get("boundary") == "administrative":
        level = _KIND_OF_LEVEL.get(tags.get("admin_level", ""), "district")
        kind = _KIND_OF_PLACE.get(tags.get("place")) or _KIND_OF_PLACE.get(tags.get("border_type"), level)
    elif tags.get("boundary") in RESERVES:
        kind = "district"
    else:
        kind = _KIND_OF_PLACE.get(tags.get("place"))
    return kind if kind and boundary_names(tags) else None


def boundary_names(tags: Tags) -> list[str]:
    """The names of a named area, its own first. Those of a postal area are its codes."""
    if tags.get("boundary") == "postal_code" or tags.get("place") == "postcode":
        return _values(tags.get("postal_code") or tags.get("addr:postcode") or tags.get("name", ""))
    return [name for name, sort in names(tags).items() if name and sort != BRAND]
