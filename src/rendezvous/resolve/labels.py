"""Sites in words that can be read aloud."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from rendezvous.answer import Place
from rendezvous.geo import Array
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.area import Area
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.sheet import INTERSECTION, PLACE

# A street or a corner farther than this from a point does not say where it is.
STREET_REACH_M, CORNER_REACH_M = 150, 300
KEPT_PLACES = 16384


def place_reader(map_file: MapFile) -> Callable[[int], Place]:
    """A function from a place's id in the map to its label, which keeps the latest."""

    @lru_cache(KEPT_PLACES)
    def place(place_id: int) -> Place:
        osm_id, tags = map_file.tags_of(place_id)
        return Place(osm_tags.label(tags), osm_tags.category(tags) or osm_tags.ANY_PLACE, osm_id)

    return place


@dataclass(frozen=True)
class Labels:
    map_file: MapFile
    read_place: Callable[[int], Place]
    area: Area

    def place(self, row: int) -> Place | None:
        sites = self.area.sites
        return (
            self.read_place(sites["id"].item(row)) if row >= 0 and sites["kind"].item(row) == PLACE else None
        )

    def address(self, row: int) -> str:
        tags = self.map_file.tags_of(self.area.sites["id"].item(row))[1]
        return " ".join(
            filter(None, (tags.get("addr:housenumber"), tags.get("addr:street") or tags.get("addr:place")))
        )

    def street_or_corner(self, row: int) -> str | None:
        if row >= 0 and self.area.sites["kind"].item(row) == INTERSECTION:
            return " and ".join(filter(None, self.streets(self.area.sites, row)))
        return self.area.street_labels.get(row)

    def streets(self, sites: Array, row: int) -> tuple[str | None, str | None]:
        """The street that one of some sites is on, and the nearest that crosses it."""
        if abs(sites["to_street"].item(row)) > STREET_REACH_M + sites["size_m"].item(row):
            return None, None
        street, cross_street = (sites[field].item(row) for field in ("street", "cross_street"))
        labels, is_near_corner = self.area.street_labels, abs(sites["to_corner"].item(row)) <= CORNER_REACH_M
        return labels.get(street), labels.get(cross_street) if is_near_corner else None
