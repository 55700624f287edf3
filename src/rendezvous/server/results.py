"""The ranked lists that Photon's and Nominatim's routes return.

Their clients take the first result as the place and read no status, so a weak guess is not listed at all.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from rendezvous.answer import Alternative, Answer
from rendezvous.geo import Bounds, Point, distance_m, wrap_lon
from rendezvous.locator import check_text
from rendezvous.maps.words import fold
from rendezvous.points import parse_point
from rendezvous.server.answer_entries import entry_of, lone_street
from rendezvous.server.api import LARGEST_RADIUS_M, MOST_ALTERNATIVES
from rendezvous.server.map_set import MapSet
from rendezvous.suggest.directory import EVERYTHING, Directory, Suggestion, is_same
from rendezvous.suggest.entries import DirectoryEntry, EntryFilter
from rendezvous.text.language import load_language

MOST_RESULTS = 50
# A spot is listed if it is this likely, and only if those that are listed most likely hold the goal.
LEAST_CHANCE, LEAST_TOGETHER = 0.1, 0.5
# With these reasons nothing speaks against an answer, though it may be a whole street or a town.
WIDE_REASONS = (None, "imprecise", "only_area", "several_matches", "weak_evidence")
# What may answer a part of an address that is asked for with no street.
_AREA_LAYERS = {
    "district": ("district", "locality"),
    "city": ("city", "district", "locality"),
    "postcode": ("other",),
    "county": ("county",),
    "state": ("state",),
    "country": ("country",),
}


class Hit(NamedTuple):
    entry: DirectoryEntry
    source: Answer | Alternative | None = None
    """What the locator said of it, if it comes from there."""


@dataclass(frozen=True)
class Lookup:
    text: str
    limit: int
    near: Point | None = None
    """A bias. It is the start too if it is on a map."""
    wanted: EntryFilter = EVERYTHING
    map_name: str | None = None
    may_be_unfinished: bool = False
    answer_language: str | None = None
    """What the user reads, which says nothing of the language of the text."""


def bias(lat: float, lon: float) -> Point:
    """A web map that is panned round the globe has longitudes past 180."""
    return parse_point((lat, lon if abs(lon) <= 180 else float(wrap_lon(lon))))


def joined(*parts: str | None) -> str:
    return ", ".join(filter(None, (part and part.strip() for part in parts)))


def area_layers(**parts: str) -> frozenset[str]:
    """The layers that fit some parts of an address, so that a town is not answered by a bar of its name."""
    return frozenset(layer for part, text in parts.items() if text.strip() for layer in _AREA_LAYERS[part])


def suggestions(map_set: MapSet, lookup: Lookup) -> list[tuple[Suggestion, Directory]]:
    near = lookup.near or (lookup.wanted.box.centre if lookup.wanted.box else None)
    found = [
        (one, directory)
        for directory in map_set.directories_of(lookup.map_name)
        for one in directory.suggest(lookup.text, near, limit=lookup.limit, wanted=lookup.wanted)
        if lookup.may_be_unfinished or one.match == "name"
    ]
    return sorted(found, key=lambda pair: -pair[0].score)[: lookup.limit]


def search(map_set: MapSet, lookup: Lookup) -> list[Hit]:
    """The names that a text begins, and the spots that it likely describes."""
    check_text(lookup.text)
    lookup = replace(lookup, limit=min(lookup.limit, MOST_RESULTS))
    suggested = suggestions(map_set, lookup)
    named = [Hit(directory.in_full(one.entry)) for one, directory in suggested]
    matches = {one.match for one, _ in suggested}
    is_kind = fold(lookup.text) in _kind_words()
    if matches == {"letters"} and not is_kind:
        return named
    located = _located(map_set, lookup)
    best = located[0].source if located else None
    # The locator takes "grand central" for a name in full, where a search box is still being typed in.
    is_sure = isinstance(best, Answer) and best.status == "located"
    is_spot = isinstance(best, Answer) and best.precision not in ("place", "street", "area")
    if "name" in matches and not (is_sure or is_kind or is_spot):
        # The name explains the text, and the locator's other readings of it are noise.
        located = [hit for hit in located if any(is_same(hit.entry, one.entry) for one in named)]
    if is_kind or (is_sure and ("name" in matches or is_spot)):
        return distinct([*located, *named])[: lookup.limit]
    named = [next((hit for hit in located if is_same(hit.entry, one.entry)), one) for one in named]
    return distinct([*named, *located])[: lookup.limit]


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        if not any(is_same(hit.entry, other.entry) for other in kept):
            kept.append(hit)
    return kept


@cache
def _kind_words() -> frozenset[str]:
    return frozenset(fold(word) for category in load_language().categories for word in category.words)


def _located(map_set: MapSet, lookup: Lookup) -> list[Hit]:
    for start, radius_m, map_name in _attempts(map_set, lookup):
        name, answer = map_set.locate(
            lookup.text,
            start,
            radius_m=radius_m,
            top=MOST_ALTERNATIVES,
            map_name=map_name,
            answer_language=lookup.answer_language,
            ask=False,
        )
        hits = []
        for spot in _likely(answer):
            assert spot.lat is not None and spot.lon is not None
            point = Point(spot.lat, spot.lon)
            own = name if spot is answer else map_set.covering(point) or name
            if lookup.wanted.passes(entry := entry_of(spot, point, map_set.directories[own])):
                hits.append(Hit(entry, spot))
        if hits:
            return hits
    return []


def _attempts(map_set: MapSet, lookup: Lookup) -> Iterable[tuple[Point | None, float | None, str | None]]:
    """Each start, radius and map to try. A bias must not hide what lies far from it."""
    box: Bounds | None = lookup.wanted.box
    near = lookup.near if lookup.near and (box is None or box.contains(lookup.near)) else None
    if near and (inside := map_set.covering(near)) and lookup.map_name in (None, inside):
        yield near, None, inside
    if box and (inside := map_set.covering(box.centre)) and lookup.map_name in (None, inside):
        # Searching the whole map could spend every alternative outside a small box.
        reach_m = distance_m(box.centre, (box.south, box.west))
        yield (box.centre, reach_m, inside) if reach_m <= LARGEST_RADIUS_M else (None, None, inside)
    else:
        yield None, None, lookup.map_name


def _likely(answer: Answer) -> list[Answer | Alternative]:
    if answer.lat is None:
        return []
    if answer.reason in WIDE_REASONS and (answer.precision == "area" or lone_street(answer)):
        return [answer]
    spots: list[Answer | Alternative] = [answer, *answer.alternatives]
    listed = [spot for spot in spots if spot.confidence >= LEAST_CHANCE]
    return listed if sum(spot.confidence for spot in listed) >= LEAST_TOGETHER else []


def nearby(
    map_set: MapSet, point: Point, radius_m: float, limit: int, wanted: EntryFilter, map_name: str | None
) -> list[Hit]:
    """What lies around a point, the nearest first."""
    found = [
        directory.in_full(entry)
        for directory in map_set.directories_of(map_name)
        for entry in directory.nearest(point, radius_m, limit=min(limit, MOST_RESULTS), wanted=wanted)
    ]
    return distinct(map(Hit, sorted(found, key=lambda entry: distance_m(entry.point, point))))[:limit]


def osm_reference(entry: DirectoryEntry) -> tuple[str, int] | None:
    """Such as ("node", 42)."""
    kind, _, number = (entry.osm_id or "").partition("/")
    return (
        (kind, int(number))
        if kind in ("node", "way", "relation") and number.lstrip("-").isdecimal()
        else None
    )


def osm_tag(entry: DirectoryEntry) -> tuple[str, str]:
    key, _, value = entry.category.partition("=")
    return key, value


def verdict(hit: Hit) -> dict[str, str | float]:
    """What the locator says of a result, for a client that cares to read it."""
    if hit.source is None:
        return {"status": "suggestion"}
    said: dict[str, str | float | None] = {"status": "alternative", "confidence": hit.source.confidence}
    # The cross street belongs to the nearest street, which need not be the street of the address.
    if hit.entry.address.get("street") == hit.source.street:
        said["cross_street"] = hit.source.cross_street
    if isinstance(hit.source, Answer):
        fields = ("status", "radius_m", "message", "reason", "precision", "language")
        said |= {field: getattr(hit.source, field) for field in fields}
    return {field: value for field, value in said.items() if value is not None}
