"""What OpenStreetMap tags say of addresses and of the areas that they name. See data/tags.toml."""

from __future__ import annotations

import re

from rendezvous.maps.tags import BRAND, RULES, Tags, names

_LOCALITY_KEYS = {tag: key for key, tags in RULES["localities"].items() for tag in tags}
_KIND_OF_PLACE = {value: kind for kind, values in RULES["boundaries"]["place"].items() for value in values}
_KIND_OF_LEVEL = {
    str(level): kind for kind, levels in RULES["boundaries"]["admin_level"].items() for level in levels
}
_NUMBER_LIST = re.compile(r"\d+[A-Za-z]?(\s*,\s*\d+[A-Za-z]?)+")


def _values(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(";"))))


def house_numbers(tags: Tags) -> list[str]:
    """Each house number as it is tagged: "3;5" and "3, 5" are two, "37-12" and "7, Floors 1-3" are one."""
    numbers = []
    for value in _values(tags.get("addr:housenumber", "")):
        numbers += map(str.strip, value.split(",")) if _NUMBER_LIST.fullmatch(value) else [value]
    return list(dict.fromkeys(numbers))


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
    else:
        kind = _KIND_OF_PLACE.get(tags.get("place"))
    return kind if kind and boundary_names(tags) else None


def boundary_names(tags: Tags) -> list[str]:
    """The names of a named area, its own first. Those of a postal area are its codes."""
    if tags.get("boundary") == "postal_code" or tags.get("place") == "postcode":
        return _values(tags.get("postal_code") or tags.get("addr:postcode") or tags.get("name", ""))
    return [name for name, sort in names(tags).items() if name and sort != BRAND]
