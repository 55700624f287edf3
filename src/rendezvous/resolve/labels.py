"""Sites in words that can be read aloud."""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous.answer import Place
from rendezvous.geo import Array
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.area import Area
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.sheet import INTERSECTION, PLACE

# A street or a corner farther than this from a point does not say where it is.
STREET_REACH_M, CORNER_REACH_M = 150, 300


@dataclass(frozen=True)
class Labels:
    map_file: MapFile
    area: Area

    def place(self, row: int) -> Place | None:
        if row < 0 or self.area.sites["kind"].item(row) != PLACE:
            return None
        osm_id, tags = self.map_file.tags_of(self.area.sites["id"].item(row))
        return Place(osm_tags.label(tags), osm_tags.category(tags) or osm_tags.ANY_PLACE, osm_id)

    def address(self, row: int) -> str:
        tags = self.map_file.tags_of(self.area.sites["id"].item(row))[1]
        return " ".join(
            filter(None, (tags.get("addr:housenumber"), tags.get("addr:street") or tags.get("addr:place")))
        )

    def street_or_corner(self, row: int) -> str | None:
        if row >= 0 and self.area.sites["kind"].item(row) == INTERSECTION:
            return " and ".join(filter(None, self.streets(self.area.sites[row])))
        return self.area.street_labels.get(row)

    def streets(self, site: Array) -> tuple[str | None, str | None]:
        """The street that a site is on, and the nearest that crosses it."""
        if abs(site["to_street"]) > STREET_REACH_M + site["size_m"]:
            return None, None
        street, cross_street = (self.area.street_labels.get(int(site[f])) for f in ("street", "cross_street"))
        return street, cross_street if abs(site["to_corner"]) <= CORNER_REACH_M else None
