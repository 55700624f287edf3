"""Sites in words that can be read aloud."""

from __future__ import annotations

from rendezvous.answer import Place
from rendezvous.geo import Array
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION

# A street or a corner farther than this from a point does not say where it is.
STREET_REACH_M, CORNER_REACH_M = 150, 300


class Labels:
    def __init__(self, area: MapArea) -> None:
        self.area = area

    def place(self, row: int) -> Place | None:
        found = self.area.place_label(row)
        return Place(found.label, found.category, found.osm_id) if found else None

    def address(self, row: int) -> str:
        """The address of a site that is a place."""
        found = self.area.place_label(row)
        return f"{found.house_number} {found.street}".strip() if found else ""

    def street_or_corner(self, row: int, crossing: str) -> str | None:
        """`crossing` joins the `first` street of a corner and the `last`."""
        if row >= 0 and self.area.sites["kind"].item(row) == INTERSECTION:
            first, last = self.streets(self.area.sites, row)
            return crossing.format(first=first, last=last) if first and last else first or last
        return self.area.street_labels.get(row)

    def streets(self, sites: Array, row: int) -> tuple[str | None, str | None]:
        """The street that one of some sites is on, and the nearest that crosses it."""
        if abs(sites["to_street"].item(row)) > STREET_REACH_M + sites["size_m"].item(row):
            return None, None
        street, cross_street = (sites[field].item(row) for field in ("street", "cross_street"))
        labels, is_near_corner = self.area.street_labels, abs(sites["to_corner"].item(row)) <= CORNER_REACH_M
        return labels.get(street), labels.get(cross_street) if is_near_corner else None
