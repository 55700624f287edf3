"""What a directory lists, and how a search is narrowed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rendezvous.geo import Bounds, Point

# Photon's layers. A "house" is any one place, and "other" is a postcode.
Layer = Literal["house", "street", "locality", "district", "city", "county", "state", "country", "other"]


class DirectoryEntry(NamedTuple):
    """A place, a street or an area. What is unknown is empty."""

    lat: float
    lon: float
    name: str
    layer: Layer
    category: str
    """Its main OSM tag, such as "amenity=cafe"."""
    osm_id: str | None = None
    address: Mapping[str, str] = {}
    """Any of house_number, street, district, postcode, city, county, state, country and country_code."""
    extent: Bounds | None = None
    translations: Mapping[str, str] = {}
    """Its name in each language that the map has it in, by the language's code."""
    id: int = 0
    """Its number in the directory."""

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lon)

    def name_in(self, languages: Sequence[str]) -> str:
        return next((self.translations[code] for code in languages if code in self.translations), self.name)


class EntryKind(NamedTuple):
    """All that a filter looks at but the position. Many entries share one."""

    layer: Layer
    category: str
    country_code: str
    is_named: bool = True
    """Whether it has a name or an address."""


@dataclass(frozen=True)
class EntryFilter:
    """An empty field lets everything pass."""

    box: Bounds | None = None
    layers: frozenset[str] = frozenset()
    country_codes: frozenset[str] = frozenset()
    tags: tuple[str, ...] = ()
    """As in Photon: "key", "key:value" or ":value". A "!" excludes instead."""

    def passes(self, entry: DirectoryEntry) -> bool:
        kind = EntryKind(entry.layer, entry.category, entry.address.get("country_code", ""))
        return self.allows(kind) and (self.box is None or self.box.contains(entry.point))

    def allows(self, kind: EntryKind) -> bool:
        return (
            (not self.layers or kind.layer in self.layers)
            and (not self.country_codes or kind.country_code in self.country_codes)
            and self._meets_tags(kind)
        )

    def _meets_tags(self, kind: EntryKind) -> bool:
        """Whether it has no excluded tag, and a wanted one. With none wanted, it must have a name."""
        key, _, value = kind.category.partition("=")
        wanted = []
        for text in self.tags:
            own_key, _, own_value = text.partition(":")
            same_key = own_key.lstrip("!") in ("", key)
            same_value = own_value.lstrip("!") in ("", value)
            if not own_key.startswith("!") and not own_value.startswith("!"):
                wanted.append(same_key and same_value)
            elif same_key and same_value:
                return False
            elif own_key and not own_key.startswith("!"):
                wanted.append(same_key)
        return any(wanted) if wanted else kind.is_named


def translations_of(tags: Mapping[str, str]) -> dict[str, str]:
    return {key.removeprefix("name:").lower(): name for key, name in tags.items() if key.startswith("name:")}
