"""What OpenStreetMap tags mean to Rendezvous. The lists are in data/tags.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

Tags = Mapping[str, str]

RULES = tomllib.loads((files(__package__) / "data" / "tags.toml").read_text(encoding="utf-8"))
PLACE_KEYS: list[str] = RULES["places"]["keys"]
PLACE_VALUES: dict[str, list[str]] = RULES["places"]["values"]
_DETAILS: dict[str, list[str]] = RULES["details"]
_KEY_RANK = {key: rank for rank, key in enumerate([*PLACE_KEYS, *PLACE_VALUES])}
_DETAIL_RANK = {key: rank for rank, key in enumerate(_DETAILS["keys"])}
_IGNORED = frozenset(_DETAILS["ignored"])
_NAME_KEY = re.compile(r"(bridge:|tunnel:)?([a-z]+_)?name(_\d+)?(:left|:right)?(:[a-z]{2,3}([-_]\w+)?)?")
_MAIN_NAME_KEYS = [*_DETAILS["name_keys"], *(f"name:{code}" for code in _DETAILS["name_languages"])]
_MAIN_NAME_RANK = {key: rank for rank, key in enumerate(_MAIN_NAME_KEYS)}
_BRAND_KEYS = ("brand", "operator", "network")

# With one of these keys, more kinds of object are places.
NAMING_KEYS = frozenset({*_MAIN_NAME_RANK, "addr:housenumber", "addr:housename"})
RESERVES = frozenset(_DETAILS["reserves"])
PLAIN_BUILDINGS = frozenset({"no", *_DETAILS["plain_buildings"]})
WATER = frozenset(_DETAILS["water"])
GREEN = frozenset(_DETAILS["green"])
LINES = frozenset(_DETAILS["lines"])
ROADS: dict[str, float] = RULES["ways"]["roads"]
PATHS = frozenset(RULES["ways"]["paths"])
ADDRESS, ANY_PLACE = "addr=housenumber", "place=yes"
ANY_EXIT = "highway=motorway_junction"
# Kinds that only the index has: not open to the public, and a house that is worked out and not mapped.
PRIVATE, INTERPOLATED = "access=private", "addr=interpolated"
OWN_NAME, OTHER_NAME, BRAND, TEAM_NAME = range(4)
# Not one of OpenStreetMap's keys: it holds the names that a team has given to an object.
TEAM_NAMES = "rendezvous:names"


def _keys_among(tags: Tags, rank: Mapping[str, int]) -> list[str]:
    return sorted(filter(rank.__contains__, tags), key=rank.__getitem__)


def main_kinds(tags: Tags) -> list[str]:
    found = []
    for key in _keys_among(tags, _KEY_RANK):
        value = tags[key]
        is_place = value in PLACE_VALUES[key] if key in PLACE_VALUES else value != "no"
        if is_place and (kind := f"{key}={value}") not in _IGNORED:
            found.append(kind)
    return found


def category(tags: Tags) -> str | None:
    """The main tag of a place, such as "amenity=cafe", or None if the tags make no place."""
    if found := main_kinds(tags):
        return found[0]
    if tags.get("building", "no") not in PLAIN_BUILDINGS:
        return f"building={tags['building']}"
    if not NAMING_KEYS.isdisjoint(tags):
        for key in _DETAILS["named_keys"]:
            if key in tags:
                return f"{key}={tags[key]}"
        if tags.get("boundary") in RESERVES:
            return f"boundary={tags['boundary']}"
    return ADDRESS if "addr:housenumber" in tags else None


def main_name(tags: Tags) -> str | None:
    """What an object is called, which is its `name` if it has one."""
    name = tags.get("name") or next((tags[key] for key in _keys_among(tags, _MAIN_NAME_RANK)), None)
    return name or tags.get(TEAM_NAMES, "").partition(";")[0] or None


def is_private(tags: Tags) -> bool:
    return tags.get("foot", tags.get("access")) in ("private", "no")


def label(tags: Tags) -> str:
    """A place's name, or else its kind or its address in words."""
    if name := main_name(tags) or tags.get("brand") or tags.get("addr:housename"):
        return name
    key, value = (category(tags) or ANY_PLACE).split("=", 1)
    if key in ("addr", "building", "entrance") and "addr:housenumber" in tags:
        return f"{tags['addr:housenumber']} {tags.get('addr:street') or tags.get('addr:place', '')}".strip()
    words = key if value == "yes" else f"{value} {key}" if key in ("shop", "office") else value
    return words.replace("_", " ")


def kinds(tags: Tags) -> list[str]:
    """Every "key=value" that says what a place is, its category first."""
    found = main_kinds(tags) or [category(tags) or ANY_PLACE]
    found += [f"{key}={tags[key]}" for key in _keys_among(tags, _DETAIL_RANK)]
    if tags.get("atm") == "yes":
        found.append("atm=yes")
    if tags.get("highway") == "motorway_junction" and "ref" in tags:
        found.append(exit_kind(tags["ref"]))
    return list(dict.fromkeys(chain.from_iterable(map(_single_kinds, found))))


@lru_cache(maxsize=1 << 14)
def _single_kinds(kind: str) -> tuple[str, ...]:
    key, values = kind.split("=", 1)
    return tuple(f"{key}={value.strip().lower()}" for value in values.split(";"))


@cache
def is_name_key(key: str) -> bool:
    return key == "addr:housename" or _NAME_KEY.fullmatch(key) is not None


def names(tags: Tags) -> dict[str, int]:
    """Every name of an object, with whether it is its OWN_NAME, an OTHER_NAME, a BRAND or a TEAM_NAME."""
    found = {own: OWN_NAME} if (own := main_name(tags)) else {}
    for key in filter(is_name_key, tags):
        for name in tags[key].split(";"):
            found.setdefault(name.strip(), OTHER_NAME)
    for key in _BRAND_KEYS:
        if key in tags:
            found.setdefault(tags[key], BRAND)
    if TEAM_NAMES in tags:
        # First, since of two names that fold alike the index keeps the earlier.
        team = dict.fromkeys(tags[TEAM_NAMES].split(";"), TEAM_NAME)
        return team | found | team
    return found


def prominence(tags: Tags) -> float:
    """How well known a place is likely to be, from 0 to 1."""
    for key, value in (
        ("wikipedia", 1.0),
        ("wikidata", 0.8),
        ("brand", 0.6),
        ("tourism", 0.4),
        ("name", 0.2),
    ):
        if key in tags:
            return value
    return 0.0


def road_class(tags: Tags) -> str:
    """A way's highway value, with "primary_link" and the like read as their main road."""
    return tags.get("highway", "").removesuffix("_link")


def exit_kind(number: str) -> str:
    """The kind by which a road's numbered exit is found: "14 A" gives "exit=14a"."""
    return f"exit={''.join(number.lower().split())}"
