"""What OpenStreetMap tags mean to Rendezvous. The lists are in data/tags.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Tags = Mapping[str, str]

_RULES = tomllib.loads((files(__package__) / "data" / "tags.toml").read_text(encoding="utf-8"))
_PLACE_KEYS: list[str] = _RULES["places"]["keys"]
_PLACE_VALUES: dict[str, list[str]] = _RULES["places"]["values"]
_DETAILS: dict[str, list[str]] = _RULES["details"]
_NAME_KEY = re.compile(r"(bridge:|tunnel:)?([a-z]+_)?name(_\d+)?(:[a-z]{2,3}([-_]\w+)?)?")
_BRAND_KEYS = ("brand", "operator", "network")

WATER = frozenset(_DETAILS["water"])
GREEN = frozenset(_DETAILS["green"])
LINES = frozenset(_DETAILS["lines"])
ROADS: dict[str, float] = _RULES["ways"]["roads"]
PATHS = frozenset(_RULES["ways"]["paths"])
ADDRESS = "addr=housenumber"
OWN_NAME, OTHER_NAME, BRAND = range(3)


def _main_kinds(tags: Tags) -> list[str]:
    found = [f"{key}={tags[key]}" for key in _PLACE_KEYS if tags.get(key, "no") != "no"]
    found += [f"{key}={tags[key]}" for key, values in _PLACE_VALUES.items() if tags.get(key) in values]
    return [kind for kind in found if kind not in _DETAILS["ignored"]]


def category(tags: Tags) -> str | None:
    """The main tag of a place, such as "amenity=cafe", or None if the tags make no place."""
    if found := _main_kinds(tags):
        return found[0]
    if tags.get("building", "no") not in ("no", *_DETAILS["plain_buildings"]):
        return f"building={tags['building']}"
    if "name" in tags or "addr:housenumber" in tags or "addr:housename" in tags:
        for key in _DETAILS["named_keys"]:
            if key in tags:
                return f"{key}={tags[key]}"
    return ADDRESS if "addr:housenumber" in tags else None


def kinds(tags: Tags) -> list[str]:
    """Every "key=value" that says what a place is, its category first."""
    found = [category(tags) or "place=yes", *_main_kinds(tags)]
    found += [f"{key}={tags[key]}" for key in _DETAILS["keys"] if key in tags]
    if tags.get("atm") == "yes":
        found.append("atm=yes")
    pairs = (kind.split("=", 1) for kind in found)
    return list(
        dict.fromkeys(f"{key}={part.strip().lower()}" for key, value in pairs for part in value.split(";"))
    )


@cache
def _is_name_key(key: str) -> bool:
    return key == "addr:housename" or _NAME_KEY.fullmatch(key) is not None


def names(tags: Tags) -> dict[str, int]:
    """Every name of an object, with whether it is its OWN_NAME, an OTHER_NAME or a BRAND."""
    found = {tags["name"]: OWN_NAME} if "name" in tags else {}
    for key, value in tags.items():
        if _is_name_key(key):
            for name in value.split(";"):
                found.setdefault(name.strip(), OTHER_NAME)
    for key in _BRAND_KEYS:
        if key in tags:
            found.setdefault(tags[key], BRAND)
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
